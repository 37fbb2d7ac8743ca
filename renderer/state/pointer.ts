export const pointer: {
  /** Where it is across the plot, from 0 to 1, while it is over it. Zooming and new markers go there. */
  share?: number;
  /** A live view holds still during a press, so that a click hits what was aimed at. */
  isDown?: boolean;
} = {};
