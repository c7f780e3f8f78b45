// Steps through the runs of a page. The layout is made in Go; this draws the
// part that is on the screen, so a step costs the same however long the history.
// Users' text reaches the page only as text nodes.
"use strict";

const [BOX, ARROW, SYMBOL, RULE] = [0, 1, 2, 3];
const STORY_WINDOW = 500, BLOCK = 256, CROWDED_HEIGHT = 480;

const fill = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
};
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const number = n => n.toLocaleString("en");
const seconds = micros => `${+(micros / 1e6).toFixed(3)}s`;
const labelWidth = text => text.length * 6.5 + 2;

function sums(list) {
  let total = 0;
  return (list ?? []).map(n => (total += n));
}

// lastAtMost finds the last entry of a rising list that is at most value, or -1.
function lastAtMost(list, value) {
  let low = 0, high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

async function unpack(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const run = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  run.shapes.x = sums(run.shapes.x);
  // Each block of shapes knows its extent, so that drawing can pass over most blocks.
  run.blocks = [];
  run.shapes.x.forEach((x, i) => {
    const block = (run.blocks[Math.floor(i / BLOCK)] ??= { first: i, from: x, to: x });
    block.from = Math.min(block.from, x);
    block.to = Math.max(block.to, x + run.shapes.dx[i]);
    block.last = i;
  });
  run.steps.x = sums(run.steps.x);
  run.steps.micros = sums(run.steps.micros);
  run.story = sums(run.story);
  for (const actor of run.actors) {
    actor.steps = sums(actor.steps);
    actor.clockSteps = (actor.clocks ?? []).map(c => c.step);
  }
  return run;
}

class Viewer {
  constructor(root, run) {
    this.root = root;
    this.run = run;
    this.step = run.focus;
    this.last = run.steps.x.length - 1;
    this.violations = Object.keys(run.broken).map(Number);
    this.scroll = this.part(".scroll");
    this.part(".live").hidden = false;
    this.part(".plain").hidden = true;
    this.part(".seek").max = this.last;
    this.part("[data-go=violation]").hidden = this.violations.length === 0;
    root.classList.toggle("clockless", !run.clocks);
    root.classList.toggle("crowded", run.height > CROWDED_HEIGHT);
    this.listen();
    this.resize();
    this.show(run.focus);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  listen() {
    this.root.addEventListener("click", e => {
      const button = e.target.closest("[data-go]"), line = e.target.closest("li[data-step]");
      if (button) this.go(button.dataset.go, e.shiftKey);
      // The first click of two may have moved what is under the pointer.
      if (line && e.detail < 2) this.choose(+line.dataset.step);
    });
    this.part(".seek").addEventListener("input", e => this.choose(+e.target.value));
    this.scroll.addEventListener("scroll", () => this.draw(), { passive: true });
    this.part(".lanes").addEventListener("click", e => {
      if (e.detail > 1) return;
      const x = (e.clientX - this.scroll.getBoundingClientRect().left + this.scroll.scrollLeft) / this.scale;
      const xs = this.run.steps.x, before = Math.max(0, lastAtMost(xs, x));
      const nearest = before < this.last && xs[before + 1] - x < x - xs[before] ? before + 1 : before;
      // A line of the story wins over the bookkeeping right beside it.
      const line = this.run.story[lastAtMost(this.run.story, lastAtMost(xs, x + 8))];
      this.choose(Math.abs(xs[line] - x) <= 8 ? line : nearest);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.resize())).observe(this.scroll);
  }

  go(where, shift) {
    const { story } = this.run, every = shift || this.part(".every").checked;
    if (this.twin && !every && this.goTogether(where)) return;
    const places = {
      first: every ? 0 : story[0] ?? 0,
      last: every ? this.last : story.at(-1) ?? this.last,
      back: every ? this.step - 1 : story[lastAtMost(story, this.step - 1)],
      next: every ? this.step + 1 : story[lastAtMost(story, this.step) + 1],
      violation: this.violations.find(v => v > this.step) ?? this.violations[0],
      parting: this.run.parts ? this.run.focus : this.step,
    };
    this.choose(places[where] ?? this.step);
  }

  // choose shows a step, and has the other run of a pair follow.
  choose(step) {
    this.show(step);
    this.twin?.showLine(this.line);
  }

  // line counts the lines of the story from the one that the run opened on, which in a pair is the same for both.
  get line() {
    return lastAtMost(this.run.story, this.step) - this.openingLine;
  }

  get openingLine() {
    return lastAtMost(this.run.story, this.run.focus);
  }

  showLine(line) {
    const { story } = this.run;
    this.show(story[Math.max(0, Math.min(this.openingLine + line, story.length - 1))] ?? this.step);
  }

  // goTogether steps a pair as one. The shorter story waits at its end for the longer.
  goTogether(where) {
    const line = Math.max(this.line, this.twin.line), betweenLines = !this.run.story.includes(this.step);
    const to = { first: -Infinity, last: Infinity, back: betweenLines ? line : line - 1, next: line + 1 }[where];
    if (to === undefined) return false;
    this.showLine(to);
    this.twin.showLine(to);
    return true;
  }

  resize() {
    const width = this.scroll.clientWidth, { run } = this;
    if (width === 0 || width === this.width) return;
    this.width = width;
    // Labels have a little slack, which is spent if it saves the reader from scrolling.
    this.scale = width / run.width >= 0.88 ? Math.min(width / run.width, 3) : 1;
    this.part(".track").style.width = `${Math.floor(run.width * this.scale)}px`;
    fill(this.part(".lanes"), { width, height: run.height }, []);
    this.drawGutter();
    this.reveal();
    this.revealLane();
    this.draw();
  }

  show(step) {
    this.step = step = Math.max(0, Math.min(step, this.last));
    const { steps, broken, story, first } = this.run, now = this.part(".now");
    now.textContent = `${seconds(steps.micros[step])} · ${steps.say[step]}`;
    if (broken[step]) now.append(` This breaks ${new Intl.ListFormat("en-GB").format(broken[step])}.`);
    if (this.partsAt(step)) now.append(" The runs part here.");
    now.classList.toggle("bad", step in broken);
    const line = lastAtMost(story, step);
    this.part(".position").textContent =
      (story[line] === step ? `step ${number(line + 1)} of ${number(story.length)}, ` : "") + `event ${number(first + step + 1)}`;
    this.part(".seek").value = step;
    this.showStory(line);
    this.showState();
    this.reveal();
    this.revealLane();
    this.draw();
    this.root.dataset.step = first + step;
  }

  partsAt(step) {
    return this.run.parts && step === this.run.focus;
  }

  // showStory moves the list only if the current line is out of sight.
  showStory(current) {
    const list = this.part(".story");
    if (!this.listed || current < this.listed.from || current >= this.listed.to) this.listStory(current);
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = this.listed.items[current - this.listed.from];
    if (!item) return;
    item.setAttribute("aria-current", "step");
    const top = item.offsetTop - list.scrollTop;
    if (top < 0 || top + item.offsetHeight > list.clientHeight) list.scrollTop = item.offsetTop - list.clientHeight / 2;
  }

  // listStory lists the lines around one. In a long story, a row at each end leads to the rest.
  listStory(current) {
    const { story, steps, broken } = this.run;
    const from = Math.max(0, Math.min(current - STORY_WINDOW / 2, story.length - STORY_WINDOW));
    const to = Math.min(from + STORY_WINDOW, story.length);
    const items = story.slice(from, to).map(step =>
      html("li", { "data-step": step, class: `${step in broken ? "bad" : ""} ${this.partsAt(step) ? "parts" : ""}` },
        html("time", {}, `${step in broken ? "✕ " : ""}${(steps.micros[step] / 1e6).toFixed(3)}s`),
        html("span", {}, steps.say[step])));
    const more = (count, line, which) => count === 0 ? [] :
      [html("li", { "data-step": story[line], class: "more" }, `${number(count)} ${which} step${count > 1 ? "s" : ""}…`)];
    this.part(".story").replaceChildren(...more(from, from - 1, "earlier"), ...items, ...more(story.length - to, to, "later"));
    this.listed = { from, to, items };
  }

  showState() {
    const { steps, actors, bands, tokenWord } = this.run, step = this.step;
    const facts = [
      ["resource", steps.resource[step]],
      ["owner", steps.owner[step]],
      ["believes it holds", steps.believers[step], steps.zombie[step]],
      ["version", steps.version[step]],
      [tokenWord, steps.generation[step]],
      ["envelope", steps.envelope[step]],
      ["refusal", steps.refusal[step], steps.refusal[step] !== "none"],
    ];
    this.part(".state .facts").replaceChildren(...facts.flatMap(([label, text, bad]) =>
      [html("dt", {}, label), html("dd", { "data-fact": label, class: bad ? "bad" : "" }, text)]));
    this.part(".actors tbody").replaceChildren(...actors.map((actor, lane) => {
      const latest = lastAtMost(actor.steps, step);
      const status = latest < 0 ? [bands[lane].worker ? "–" : ""] : [
        svg("svg", { width: 18, height: 18, viewBox: "-9 -9 18 18" }, svg("use", { href: `#g-${actor.glyphs[latest]}` })),
        actor.words[latest],
      ];
      return html("tr", {}, html("th", {}, bands[lane].name), html("td", {}, ...status), html("td", {}, this.run.clocks ? this.clock(actor) : ""));
    }));
  }

  clock(actor) {
    const now = this.run.steps.micros[this.step], set = actor.clocks?.[lastAtMost(actor.clockSteps, this.step)];
    if (!set) return seconds(now);
    const turn = Math.min(now, set.until);
    const reads = set.reads + ((turn - set.at) * set.rate + (now - turn) * set.later) / 1000, off = reads - now;
    if (set.rate === 0 && now < set.until) return `${seconds(reads)} (frozen)`;
    return Math.abs(off) < 1000 ? seconds(reads) : `${seconds(reads)} (${seconds(Math.abs(off))} ${off > 0 ? "ahead" : "behind"})`;
  }

  // reveal scrolls only if the step is near an edge, and then shows what led up to it.
  reveal() {
    const x = this.run.steps.x[this.step] * this.scale, left = this.scroll.scrollLeft, margin = Math.min(70, this.width / 4);
    if (x < left + margin || x > left + this.width - margin) this.scroll.scrollLeft = x - Math.min(this.width * 0.8, this.width - margin - 10);
  }

  // revealLane goes back to the top if it can, since the times and the main lanes are there.
  revealLane() {
    const stage = this.part(".stage"), band = this.run.bands[this.run.steps.lane[this.step]];
    if (!band) return;
    const least = band.top + band.height - stage.clientHeight;
    stage.scrollTop = least <= 0 ? 0 : Math.max(least, Math.min(stage.scrollTop, band.top));
  }

  drawGutter() {
    const gutter = this.part(".gutter"), width = gutter.getBoundingClientRect().width, narrow = width < 100;
    gutter.setAttribute("height", this.run.height);
    gutter.replaceChildren(...this.run.bands.flatMap(band => {
      const aside = (y, text) => svg("text", { class: "soft end", x: width - 7, y: y + 11 }, text);
      return [
        svg("line", { class: "border", x1: 0, x2: width, y1: band.top, y2: band.top }),
        svg("text", { class: "name", x: narrow ? 4 : 8, y: band.line + 4, style: narrow ? "font-size:10px" : "" },
          band.short, svg("title", {}, band.name)),
        ...(band.worker ? [aside(band.believes, narrow ? "believes" : "believes it holds"), aside(band.holds, "really holds")] : []),
      ];
    }));
  }

  draw() {
    if (!this.width) return;
    const { shapes, bands, steps, height } = this.run, left = this.scroll.scrollLeft, behind = [], nodes = [];
    this.scroll.classList.toggle("more-left", left > 1);
    this.scroll.classList.toggle("more-right", left + this.width < this.run.width * this.scale - 2);
    const from = (left - 200) / this.scale, to = (left + this.width + 200) / this.scale;
    for (const block of this.run.blocks.filter(b => b.from <= to && b.to >= from)) {
      for (let i = block.first; i <= block.last; i++) {
        if (shapes.x[i] > to || shapes.x[i] + shapes.dx[i] < from) continue;
        (shapes.class[i] === "gap" ? behind : nodes).push(...this.shape(i, left));
      }
    }
    for (const band of bands) {
      behind.push(
        svg("line", { class: "border", x1: 0, x2: this.width, y1: band.top, y2: band.top }),
        svg("line", { class: "life", x1: 0, x2: this.width, y1: band.line, y2: band.line }));
    }
    if (this.run.parts) {
      const x = steps.x[this.run.focus] * this.scale - left;
      behind.push(svg("line", { class: "parts", x1: x, x2: x, y1: 19, y2: height }));
      nodes.push(svg("text", { class: "parts halo end", x: x - 8, y: 50 }, "the runs part"));
    }
    const x = steps.x[this.step] * this.scale - left, band = bands[steps.lane[this.step]];
    if (x > -20 && x < this.width + 20) {
      if (!(this.step in this.run.broken)) {
        behind.push(svg("line", { class: "cursor", x1: x, x2: x, y1: 19, y2: height }));
        if (band) nodes.push(svg("circle", { class: "cursor", cx: x, cy: band.line, r: 10.5 }));
      }
      nodes.push(svg("path", { class: "f-ink", d: `M${x - 6} 17h12l-6 8z` }));
    }
    this.part(".lanes").replaceChildren(...behind, ...nodes);
  }

  // shape is the twin of Shape.svg in the timeline package.
  shape(i, left) {
    const s = this.run.shapes, name = s.class[i], text = s.text[i], y0 = s.y0[i], y1 = s.y1[i];
    const x0 = s.x[i] * this.scale - left, x1 = x0 + s.dx[i] * this.scale;
    const label = (style, x, y) => (text ? [svg("text", { class: style, x, y }, text)] : []);
    const line = () => svg("line", { class: name, x1: x0, y1: y0, x2: x1, y2: y1 });
    switch (s.form[i]) {
      case BOX: {
        // A bar is cut to the screen, so that its label stays in sight.
        const start = Math.max(x0, -4), width = Math.max(0, Math.min(x1, this.width + 200) - start);
        const box = svg("rect", { class: name, x: start, y: y0, width, height: y1 - y0, rx: 3 });
        return labelWidth(text) > width ? [box] : [box, ...label(name, Math.max(x0, 0) + 5, y0 + 11)];
      }
      case ARROW:
        return [line()];
      case SYMBOL:
        return [svg("use", { href: `#g-${name}`, x: x0, y: y0 }), ...label(`mid halo m-${name}`, x0, y1)];
      case RULE:
        return [line(), ...label(`mid ${name}`, x0, y0 - 4)];
      default:
        return label(`mid halo ${name}`, x0, y0);
    }
  }
}

const viewers = new Map(), opening = new Map();

// openRun unpacks a run, once, along with the other of its pair.
function openRun(root) {
  if (!opening.has(root)) {
    const roots = [...root.closest(".pair")?.querySelectorAll(".run") ?? [root]];
    const opened = Promise.all(roots.map(r => unpack(r.dataset.run))).then(runs => {
      const pair = roots.map((r, i) => new Viewer(r, runs[i]));
      pair.forEach((viewer, i) => {
        viewer.twin = pair[1 - i];
        viewers.set(viewer.root, viewer);
      });
    });
    for (const r of roots) opening.set(r, opened);
  }
  return opening.get(root);
}

// A gate's page can have many runs, so each is unpacked when it first comes near the screen.
const watcher = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) openRun(target);
}, { rootMargin: "3000px" });
document.querySelectorAll(".run").forEach(root => watcher.observe(root));

function unfold(fragment) {
  const target = document.getElementById(fragment.slice(1));
  if (target?.matches("details")) target.open = true;
  return target;
}
unfold(location.hash);

// A link opens the fold that it leads to, and may name an event of a run.
document.addEventListener("click", async e => {
  const link = e.target.closest("a[href^='#']"), target = link && unfold(link.hash);
  if (!target || !link.dataset.event) return;
  await openRun(target);
  const viewer = viewers.get(target);
  viewer.choose(link.dataset.event - viewer.run.first);
});

function onScreen(element) {
  const box = element.getBoundingClientRect();
  return !element.closest("details:not([open])") && box.bottom > 80 && box.top < innerHeight - 80;
}

// Keys go to the run that has the focus while that is on the screen, or else to the first timeline that is.
const KEYS = { arrowleft: "back", arrowright: "next", home: "first", end: "last", v: "violation", p: "parting" };
document.addEventListener("keydown", e => {
  const where = KEYS[e.key.toLowerCase()], focused = e.target.closest(".run");
  if (!where || e.ctrlKey || e.metaKey || e.altKey || e.target.matches(".wide, .seek")) return;
  const root = focused && onScreen(focused) ? focused : [...document.querySelectorAll(".stage")].find(onScreen)?.closest(".run");
  if (!viewers.has(root)) return;
  e.preventDefault();
  viewers.get(root).go(where, e.shiftKey);
});
