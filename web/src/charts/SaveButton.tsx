import { download } from "../download";
import { Icon } from "../ui/Icon";

const SVG = "http://www.w3.org/2000/svg";
const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linejoin",
  "opacity",
  "paint-order",
  "visibility",
  "font-family",
  "font-size",
];
/** A name may hold characters that XML forbids. */
const UNWRITABLE = /[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu;

interface Props {
  label: string;
  chart(): SVGSVGElement | null;
}

export function SaveButton({ label, chart }: Props) {
  const save = () => {
    const shown = chart();
    const name = label.toLowerCase().replace(/[^a-z\d]+/g, "-");
    if (shown) download(`${name}.svg`, "image/svg+xml", standalone(shown, label));
  };
  return (
    <button type="button" class="save-chart" aria-label={`Save as SVG: ${label}`} onClick={save}>
      <Icon name="download" /> SVG
    </button>
  );
}

/** A chart as it looks now, with no need of the page's styles or its address. */
function standalone(chart: SVGSVGElement, label: string): string {
  const copy = chart.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((original, at) => {
    const style = getComputedStyle(original);
    for (const name of STYLES) copies[at]?.setAttribute(name, style.getPropertyValue(name));
    copies[at]?.removeAttribute("href");
  });
  const title = Object.assign(document.createElementNS(SVG, "title"), { textContent: label });
  const paper = document.createElementNS(SVG, "rect");
  paper.setAttribute("width", "100%");
  paper.setAttribute("height", "100%");
  paper.setAttribute("fill", getComputedStyle(chart).backgroundColor);
  copy.prepend(title, paper);
  copy.setAttribute(
    "viewBox",
    `0 0 ${chart.getAttribute("width")} ${chart.getAttribute("height")}`,
  );
  return new XMLSerializer().serializeToString(copy).replace(UNWRITABLE, " ");
}
