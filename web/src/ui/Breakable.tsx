/** A name that wraps after its commas and slashes before it wraps inside a word. */
export const Breakable = ({ name }: { name: string }) => (
  <>{name.split(/(?<=[,/])/).map((part, at) => (at > 0 ? [<wbr key={at} />, part] : part))}</>
);
