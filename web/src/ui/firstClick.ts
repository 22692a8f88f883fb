/**
 * Ignores the second click of a double one. By then the button may mean the opposite, or another
 * may have taken its place.
 */
export const firstClick = (handle: () => void) => (event: MouseEvent) => {
  if (event.detail > 1) event.preventDefault();
  else handle();
};
