import type { ComponentChildren } from "preact";
import { useRemembered } from "../hooks/useRemembered";
import "./table.css";

export interface Column<Row> {
  title: string;
  cell(row: Row, index: number): ComponentChildren;
  /** Shown in place of the title. */
  heading?: ComponentChildren;
  hint?: string;
  /** Makes the column sortable. Rows with no value go last, whichever the direction. */
  sortBy?(row: Row): number | string | null | undefined;
  /**
   * Any of `number`, `centred`, `name`, `prose`, `wide` (has the spare room), `squeezed` (and no
   * more than that), `minor` (not on a phone), `wrapped` (on a phone, its title may take two lines).
   */
  class?: string;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowKey?(row: Row): string | number;
  rowClass?(row: Row): string | undefined;
  /** How many rows to show, counted after sorting. */
  limit?: number;
  /** On a phone each cell has a line of its own, so that none is out of view. */
  isStacked?: boolean;
}

interface Order {
  title: string;
  isAscending: boolean;
}

export function Table<Row>(props: Props<Row>) {
  const { label, columns, rows, rowKey, rowClass, limit, isStacked } = props;
  const [order, setOrder] = useRemembered<Order | undefined>(`order of ${label}`, undefined);
  const sortBy = columns.find(({ title }) => title === order?.title)?.sortBy;
  const shown = (order && sortBy ? sorted(rows, sortBy, order.isAscending) : rows).slice(0, limit);

  const reorder = ({ title, class: kind }: Column<Row>) =>
    setOrder({
      title,
      isAscending: order?.title === title ? !order.isAscending : !kind?.includes("number"),
    });
  const direction = order?.isAscending ? "ascending" : "descending";

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section class="table-frame" aria-label={label} tabIndex={0}>
      <table class={isStacked ? "stacked" : undefined}>
        <thead>
          <tr>
            {columns.map((column, at) => (
              <th
                key={at}
                scope="col"
                class={column.class}
                title={column.hint}
                aria-sort={order?.title === column.title ? direction : undefined}
              >
                {column.sortBy ? (
                  <button type="button" onClick={() => reorder(column)}>
                    {column.title}
                  </button>
                ) : (
                  (column.heading ?? column.title)
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={rowKey?.(row) ?? index} class={rowClass?.(row)}>
              {columns.map((column, at) => (
                <td key={at} class={column.class} data-title={isStacked ? column.title : undefined}>
                  {column.cell(row, index)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function sorted<Row>(rows: Row[], sortBy: Required<Column<Row>>["sortBy"], isAscending: boolean) {
  return rows.toSorted((first, second) => {
    const [a, b] = [sortBy(first), sortBy(second)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    const order = typeof a === "string" ? a.localeCompare(String(b)) : a - Number(b);
    return isAscending ? order : -order;
  });
}
