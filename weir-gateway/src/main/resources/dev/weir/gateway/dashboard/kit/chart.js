// <weir-chart>: a time chart. Its `plot` is {times, series: [{name, label, values}], stacked, format},
// with times in epoch seconds. A series takes its colour from the CSS variable of its name.

import uPlot from "../uplot.js";
import { h, render } from "./dom.js";
import { clock } from "./format.js";

// Strokes across an 8 by 8 tile, which tell the bands apart without colour. The legend's are in CSS.
const HATCHES = {
  refused: "M-2 2L2-2M0 8L8 0M6 10L10 6",
  shed: "M-2 6L2 10M0 0L8 8M6-2L10 2",
  degraded: "M3 4h2",
  failed: "M2 0v8M4 0v8M6 0v8",
};
const DASHES = { p99: [5, 3] };

class Chart extends HTMLElement {
  #legend = document.createElement("ul");
  #canvas = document.createElement("div");
  #sizes = new ResizeObserver(() => this.#chart?.setSize(this.#size()));
  #chart;
  #plot;
  #colours;

  connectedCallback() {
    this.#legend.className = "legend";
    this.#canvas.className = "canvas";
    this.#canvas.ariaHidden = "true";
    this.append(this.#legend, this.#canvas);
    this.#sizes.observe(this.#canvas);
    if (this.#plot) this.plot = this.#plot;
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    this.#chart?.destroy();
    this.#chart = undefined;
  }

  set plot(plot) {
    this.#plot = plot;
    const colours = plot.series.map((series) => this.#colour(series.name)).join();
    if (!this.#chart || colours !== this.#colours) {
      this.#colours = colours;
      this.#chart?.destroy();
      this.#chart = new uPlot(this.#options(), this.#data(), this.#canvas);
    } else {
      this.#chart.setData(this.#data());
    }
    this.#describe();
  }

  #colour(name) {
    return getComputedStyle(this).getPropertyValue(`--${name}`).trim();
  }

  #size() {
    return { width: this.#canvas.clientWidth, height: this.#canvas.clientHeight };
  }

  #data() {
    const { times, series, stacked } = this.#plot;
    if (!stacked) return [times, ...series.map(({ values }) => values)];
    let top = times.map(() => 0);
    return [times, ...series.map(({ values }) => (top = top.map((below, i) => below + values[i])))];
  }

  #options() {
    const { series, stacked, format } = this.#plot;
    const axis = {
      stroke: this.#colour("faint"),
      font: `11px ${getComputedStyle(this).fontFamily}`,
      grid: { stroke: this.#colour("line"), width: 1 },
      ticks: { show: false },
    };
    const times = (_, ticks, __, ___, step) =>
      ticks.map((tick) => clock(tick * 1000).slice(0, step < 60 ? 8 : 5));
    return {
      ...this.#size(),
      padding: [8, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false } },
      scales: { y: { range: (_, __, most) => [0, Math.max(most * 1.1, 1)] } },
      axes: [
        { ...axis, grid: { show: false }, size: 26, space: 90, values: times },
        { ...axis, size: 52, space: 36, values: (_, ticks) => ticks.map(format) },
      ],
      series: [{}, ...series.map(({ name }, i) => this.#series(name, stacked, i))],
      bands: stacked ? series.slice(1).map((_, i) => ({ series: [i + 2, i + 1] })) : [],
      hooks: { setCursor: [() => this.#describe()] },
    };
  }

  #series(name, stacked, place) {
    const colour = this.#colour(name);
    const points = { show: false };
    if (!stacked) return { stroke: colour, width: 1.75, dash: DASHES[name], points };
    // A band that is empty lies on the one below, and its outline would hide that one's.
    return { stroke: colour, width: place ? 0 : 1.5, fill: this.#fill(name, colour), points };
  }

  #fill(name, colour) {
    if (!HATCHES[name]) return `${colour}38`;
    const side = Math.round(6 * devicePixelRatio);
    const pen = new OffscreenCanvas(side, side).getContext("2d");
    pen.scale(side / 8, side / 8);
    pen.fillStyle = `${colour}a0`;
    pen.fillRect(0, 0, 8, 8);
    pen.strokeStyle = colour;
    pen.lineWidth = 2;
    pen.stroke(new Path2D(HATCHES[name]));
    return pen.createPattern(pen.canvas, "repeat");
  }

  /** The legend reads the values under the pointer, or else the latest. */
  #describe() {
    const { times, series, format } = this.#plot;
    const pointed = this.#chart?.cursor.idx;
    const at = pointed ?? times.length - 1;
    render(
      this.#legend,
      series.map(({ name, label, values }) =>
        h(
          "li",
          null,
          h("i.swatch", { class: name }),
          label,
          h("b", null, values[at] == null ? "–" : format(values[at])),
        ),
      ),
      h("li.when", null, pointed == null ? "now" : clock(times[at] * 1000)),
    );
  }
}

customElements.define("weir-chart", Chart);
