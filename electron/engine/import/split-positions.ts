/** For formats that derive a second slice from an event: a position is this times the event's byte, and the second is 8 further. */
export const POSITIONS_PER_BYTE = 16;
