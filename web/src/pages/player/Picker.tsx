import type { ComponentChildren } from "preact";

interface Props<Item> {
  label: string;
  items: Item[];
  chosen: Item;
  onChoose(at: number): void;
  children: (item: Item) => ComponentChildren;
}

/** A row of buttons, of which one is pressed. */
export function Picker<Item>({ label, items, chosen, onChoose, children }: Props<Item>) {
  return (
    <fieldset class="picker" aria-label={label}>
      {items.map((item, at) => (
        <button key={at} type="button" aria-pressed={item === chosen} onClick={() => onChoose(at)}>
          {children(item)}
        </button>
      ))}
    </fieldset>
  );
}
