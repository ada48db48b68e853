// The line's terms, as an operator would say them.

export const STATES = { idle: "Ready", waiting: "Starting", running: "Running", paused: "Paused", stopped: "Stopped" };

export const REASONS = {
  sorted: "Sorted",
  overflow: "Its own bin was full",
  picked: "Picked by the arm",
  unknown: "Not recognised",
  no_route: "No bin takes it",
  touching: "Touching another part",
  too_close: "Too close to another part",
  late: "Named too late",
  unnamed: "No time to name it",
  bin_full: "Its bin was full",
  chute_busy: "The chute was busy",
  slipping: "Rolled on the belt",
  claimed: "The arm missed it",
  missed: "The line halted at its gate",
  interrupted: "The line was interrupted",
};

export const binName = (bin) => bin[0].toUpperCase() + bin.slice(1).replace(/[-_]/g, " ");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
