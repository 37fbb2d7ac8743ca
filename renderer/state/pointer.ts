/** Where the pointer is across the plot, from 0 to 1, while it is over it. Zooming and new markers go there. */
export const pointer: { share?: number } = {};
