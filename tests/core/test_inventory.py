import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brick_core.catalogue import shipped_catalogue
from brick_core.errors import InputError
from brick_core.inventory import MAX_LIST_BYTES, Item, read_inventory
from brick_core.selection import select

KIT = (Item("3001", 4, 2), Item("3023b", 43, 10))
EXPORTS = {
    "rebrickable": "Part,Color,Quantity,Is Spare\n3001,4,2,False\n3023b,41,10,False\n",
    "rebrickable table": "inventory_id,part_num,color_id,quantity,is_spare\n1,3001,4,2,f\n1,3023b,41,10,f\n",
    "bom, crlf and capitals": "\ufeffPART,COLOR,QUANTITY\r\n3001,4,2\r\n3023B,41,10\r\n\r\n",
    "spreadsheet": "My kit;;\n;;\nPart;Color;Qty\n3001.0;Red;2,0\n3023b;Trans-Light Blue;10\nTotal;;12\n",
    "ldraw codes": "part,colour,quantity\n3001.dat,4,2\n3023b.dat,43,10\n",
    "bricklink inventory": (
        "Type\tItem No\tItem Name\tQty\tColor ID\tExtra?\tAlternate?\tMatch ID\tCounterpart?\n\n"
        "P\t3001\tBrick 2 x 4\t2\t5\tN\tN\t0\tN\nP\t3023b\tPlate, 1 x 2\t10\t15\tN\tN\t0\tN\n"
        "P\t3002\tBrick\t1\t5\tN\tY\t1\tN\nM\tcty001\tWorker\t1\t0\tN\tN\t0\tN\n"
    ),
    "studio": (
        "BLItemNo,ElementId,LdrawId,PartName,BLColorId,LDrawColorId,ColorName,ColorCategory,Qty,Weight\n"
        "3001,1,3001.dat,Brick,5,4,Red,Solid,2,2.3\n3023b,2,3023.dat,Plate,15,43,x,Trans,10,1\n"
        ",,,,\nTotal qty,Total Weight\n12,14.6\n"
    ),
    "bricklink xml": (
        '<?xml version="1.0" encoding="UTF-8"?>\n<INVENTORY>'
        "<ITEM><ITEMTYPE>P</ITEMTYPE><ITEMID>3001</ITEMID><COLOR>5</COLOR><MINQTY>2</MINQTY></ITEM>"
        "<ITEM><ITEMTYPE>P</ITEMTYPE><ITEMID>3023b</ITEMID><COLOR>15</COLOR><QTY>10</QTY></ITEM></INVENTORY>"
    ),
}
REFUSALS = {
    "empty": (b"# nothing\n", "lists no parts"),
    "utf-16": ("3001\n".encode("utf-16"), "UTF-8"),
    "quantity": (b"Part,Quantity\n3001,some\n", "line 2: the quantity 'some'"),
    "thousands or decimals": (b"Part;Quantity\n3001;1.000\n", "line 2: the quantity"),
    "colour": (b"Part,Color\n3001,Rad\n", "'Rad' is not an LDraw colour"),
    "no number": (b"Part,Color\n,4\n", "part number is missing"),
    "open quote": (b'Part,Name\n3001,"Brick\n3002,Brick\n', "not a readable table"),
    "cut-off xml": (b"<INVENTORY><ITEM>", "not well-formed"),
    "xml entities": (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
    "too large": (b"3001\n" * (MAX_LIST_BYTES // 4), "limit"),
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "kit.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "kit.csv"

    return save


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_kit(saved, name):
    assert read_inventory(saved(EXPORTS[name])) == KIT


def test_a_typed_list(saved):
    items = read_inventory(saved("# parts for class\n3001, 3023B  # plates\n\n32524.dat\n"))
    assert items == (Item("3001"), Item("3023b"), Item("32524"))


def test_spares_and_any_colour(saved):
    assert read_inventory(saved("Part,Color,Quantity,Is Spare\n3001,9999,1,True\n")) == (
        Item("3001", spare=True),
    )


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals(saved, name):
    data, message = REFUSALS[name]
    with pytest.raises(InputError, match=message):
        read_inventory(saved(data))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(list(EXPORTS.values())), st.integers(0, 250), st.integers(0, 9), st.binary(max_size=6))
def test_damage_is_read_or_refused(tmp_path_factory, text, start, length, patch):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes(text.encode()[:start] + patch + text.encode()[start + length :])
    with contextlib.suppress(InputError):
        assert all(item.quantity >= 0 for item in read_inventory(path))


def test_selection_keeps_the_users_number_and_joins_variants(saved):
    (gear,) = select(saved("Part,Color\n94925,71\n4019,0\n"), shipped_catalogue())
    assert (gear.part.number, gear.colours) == ("94925", {71, 0})
    assert "4019" in gear.part.aliases


def test_selection_names_every_unknown_number(saved):
    with pytest.raises(InputError, match=r"'30011'.*nearest.*3001.*1 more.*99999999"):
        select(saved("3001 30011 99999999"), shipped_catalogue())


def test_named_sets():
    sets = {
        name: {entry.part.number for entry in select(name, shipped_catalogue())}
        for name in ("technic", "system", "paper", "all")
    }
    assert len(sets["paper"]) == 71
    assert sets["technic"] | sets["system"] == sets["all"]
    assert "3705" in sets["technic"] - sets["system"]
    assert "3001" in sets["system"] - sets["technic"]
    with pytest.raises(InputError, match="neither a part list nor one of technic"):
        select("technik", shipped_catalogue())
