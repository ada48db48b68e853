"""ROS parameters from a settings model, which alone says their types, defaults, bounds and meanings."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from brick_core.documents import describe_problems
from brick_core.errors import InputError

Settings = TypeVar("Settings", bound=BaseModel)


class Parameters(Generic[Settings]):
    """Declares one parameter for each field, and keeps `settings` in step with them."""

    def __init__(self, node: Node, model: type[Settings]) -> None:
        self.in_use = False
        """While true, changes are refused: the stage would not see them."""
        self._model = model
        self.overrides = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
        self._given = {name: value for name, value in self.overrides.items() if name in model.model_fields}
        self.settings = self._validate(self._given)
        for name, value in self.settings.model_dump(mode="json").items():
            field = model.model_fields[name]
            descriptor = ParameterDescriptor(
                description=field.description,
                additional_constraints=", ".join(map(str, field.metadata)),
                # `rate:=10` arrives as an integer and `part:=3001` too; the model converts them.
                dynamic_typing=True,
            )
            node.declare_parameter(name, "" if value is None else value, descriptor, ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def _validate(self, values: dict[str, Any]) -> Settings:
        try:
            return self._model.model_validate({name: value for name, value in values.items() if value != ""})
        except ValidationError as error:
            raise InputError(f"Bad parameter. {describe_problems(error)}") from None

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {each.name: each.value for each in parameters if each.name in self._model.model_fields}
        if changes and self.in_use:
            return SetParametersResult(reason="The node is configured. Deactivate it and clean it up first.")
        try:
            self.settings = self._validate(self._given | changes)
        except InputError as error:
            return SetParametersResult(reason=str(error))
        self._given |= changes
        return SetParametersResult(successful=True)
