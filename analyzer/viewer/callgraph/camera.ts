// Maps the layout's points to CSS pixels: pan and zoom, and then a fisheye lens.

export interface Point {
  x: number;
  y: number;
}

/** On the screen. `scale` is the pixels that one point takes there. */
export interface Projected extends Point {
  scale: number;
}

const MARGIN_PX = 24;
const LENS_RADIUS_PX = 280;
const LEAST_MAGNIFICATION = 1.5;
const LARGEST_SCALE = 4;
const SMALLEST_SCALE = 0.01;

export class Camera {
  scale = 1;
  /** The point in the middle of the window. */
  centre: Point = { x: 0, y: 0 };
  widthPx = 0;
  heightPx = 0;
  /** Where the lens is, in pixels. */
  lens?: Point;

  fit(width: number, height: number): void {
    const roomOf = (sizePx: number) => Math.max(sizePx - 2 * MARGIN_PX, 1);
    this.scale = Math.min(roomOf(this.widthPx) / width, roomOf(this.heightPx) / height, 1.25);
    this.centre = { x: width / 2, y: height / 2 };
  }

  panBy(xPx: number, yPx: number): void {
    this.centre = { x: this.centre.x - xPx / this.scale, y: this.centre.y - yPx / this.scale };
  }

  /** What is under `fixedPx` stays there. */
  zoomBy(factor: number, fixedPx: Point = { x: this.widthPx / 2, y: this.heightPx / 2 }): void {
    const [xPx, yPx] = [fixedPx.x - this.widthPx / 2, fixedPx.y - this.heightPx / 2];
    this.panBy(-xPx, -yPx);
    this.scale = Math.min(Math.max(this.scale * factor, SMALLEST_SCALE), LARGEST_SCALE);
    this.panBy(xPx, yPx);
  }

  /** The lens is Sarkar and Brown's, strong enough to make the text in its middle readable. */
  project(point: Point): Projected {
    const { scale, centre, lens } = this;
    const x = (point.x - centre.x) * scale + this.widthPx / 2;
    const y = (point.y - centre.y) * scale + this.heightPx / 2;
    const reach = lens ? Math.hypot(x - lens.x, y - lens.y) / LENS_RADIUS_PX : 1;
    if (!lens || reach >= 1) return { x, y, scale };
    const strongest = Math.max(1.1 / scale, LEAST_MAGNIFICATION);
    const factor = strongest / ((strongest - 1) * reach + 1);
    return {
      x: lens.x + (x - lens.x) * factor,
      y: lens.y + (y - lens.y) * factor,
      scale: scale * factor,
    };
  }
}
