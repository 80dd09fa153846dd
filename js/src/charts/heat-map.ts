import { svg } from "../kit/dom";
import type { Mark, Values } from "./marks";

/** --sirt-below and --sirt-above. They fade to transparent, so one image suits both themes. */
const BELOW = [0xb0, 0x47, 0x9b];
const ABOVE = [0x1b, 0x94, 0x67];

/**
 * Rows of values from -limit to limit as one image that fills a plot, the first row at the top.
 * With domains [0, columns] and [rows, 0], `hover` finds a cell by rounding down.
 */
export function heatMap(rows: readonly Values[], limit: number): Mark {
  const image = new ImageData(rows[0]?.length || 1, rows.length || 1);
  for (const [place, value] of rows.flat().entries()) {
    if (!value) continue;
    image.data.set(value < 0 ? BELOW : ABOVE, 4 * place);
    image.data[4 * place + 3] = (255 * Math.abs(value)) / limit;
  }
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width, image.height];
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  const href = canvas.toDataURL();
  return ({ x, y }) =>
    svg("image", {
      href,
      x: x.range[0],
      y: y.range[1],
      width: x.range[1] - x.range[0],
      height: y.range[0] - y.range[1],
      preserveAspectRatio: "none",
      style: { "image-rendering": "pixelated" },
    });
}
