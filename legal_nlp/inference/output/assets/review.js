"use strict";
// The table, its filter, and the panel with a judgment. Users' text goes only into textContent and title.

const PAGE = 100; // rows that are added to the table at a time
const CELL = 60; // characters of a cell that the table shows. The panel shows all of it

const byId = (id) => document.getElementById(id);
const data = (kind) => [...document.querySelectorAll(`script.${kind}`)];

function element(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

const columns = ["doubts", ...JSON.parse(data("columns")[0].textContent)];
const judgments = data("judgment");
const rows = data("result").flatMap((script, index) => {
  const { rows, doubts, failed, empty } = JSON.parse(script.textContent);
  // Errors come first, and then the rows with the most doubts. A row with no text has nothing to check.
  const rank = failed ? Number.MAX_SAFE_INTEGER : empty ? -1 : doubts.length;
  return rows.map((own) => {
    const cells = [doubts.join("; ") || null, ...own];
    return { index, doubts, failed, rank, cells, searched: cells.map((cell) => String(cell ?? "").toLowerCase()) };
  });
});

const state = { column: 0, descending: true, matching: [], chosen: null };
const collator = new Intl.Collator("zh-CN", { numeric: true });

function compare(a, b) {
  const [x, y] = [a, b].map((row) => (state.column ? row.cells[state.column] : row.rank));
  if (x === null || y === null) return (x === null) - (y === null); // empty cells are last either way
  const order = typeof x === "string" ? collator.compare(x, y) : x - y;
  return state.descending ? -order : order;
}

function matches(row, words, column) {
  const cells = column === "" ? row.searched : [row.searched[column]];
  return words.every((word) => cells.some((cell) => cell.includes(word)));
}

function update() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [column, doubtfulOnly] = [byId("column").value, byId("doubtful").checked];
  state.matching = rows.filter((row) => (row.rank > 0 || !doubtfulOnly) && matches(row, words, column)).sort(compare);
  const doubtful = state.matching.filter((row) => row.rank > 0).length;
  byId("count").textContent = `${state.matching.length} of ${rows.length} rows, ${doubtful} doubtful`;
  [...byId("head").children].forEach((cell, index) => {
    cell.ariaSort = index !== state.column ? null : state.descending ? "descending" : "ascending";
  });
  byId("rows").replaceChildren();
  byId("results").scrollTop = 0;
  showMore();
}

function tableRow(row) {
  const line = element("tr", "", { tabIndex: 0, onclick: () => choose(row, line) });
  line.classList.toggle("failed", row.failed);
  line.classList.toggle("chosen", row === state.chosen);
  for (const cell of row.cells) {
    const text = String(cell ?? "");
    line.append(element("td", text.slice(0, CELL), { title: text, className: typeof cell === "number" ? "number" : "" }));
  }
  return line;
}

function showMore() {
  const shown = byId("rows").children.length;
  byId("rows").append(...state.matching.slice(shown, shown + PAGE).map(tableRow));
  byId("more").hidden = shown + PAGE >= state.matching.length;
}

// Cut a section wherever a mark begins or ends. Each piece takes the colour of the shortest mark that covers it.
function markedText(characters, start, end, marks) {
  const inside = marks.filter((mark) => mark.start < end && start < mark.end);
  inside.sort((a, b) => a.end - a.start - (b.end - b.start));
  const edges = inside.flatMap((mark) => [mark.start, mark.end]).filter((edge) => start < edge && edge < end);
  const cuts = [...new Set([start, ...edges, end])].sort((a, b) => a - b);
  const paragraph = element("p");
  cuts.slice(1).forEach((stop, index) => {
    const text = characters.slice(cuts[index], stop).join("");
    const covering = inside.filter((mark) => mark.start < stop && cuts[index] < mark.end);
    if (!covering.length) return paragraph.append(text);
    const piece = element("mark", text, { title: [...new Set(covering.map((mark) => mark.label))].join("\n") });
    piece.dataset.kind = covering[0].kind;
    covering.forEach((mark) => mark.pieces.push(piece));
    paragraph.append(piece);
  });
  return paragraph;
}

// A button for each label. Each click goes to the label's next mark.
function legendButton(label, marks) {
  let next = 0;
  const button = element("button", marks.length > 1 ? `${label} ×${marks.length}` : label);
  button.dataset.kind = marks[0].kind;
  button.onclick = () => {
    document.querySelectorAll("mark.current").forEach((piece) => piece.classList.remove("current"));
    const { pieces } = marks[next++ % marks.length];
    pieces.forEach((piece) => piece.classList.add("current"));
    pieces[0]?.scrollIntoView({ block: "center" });
  };
  return button;
}

function showJudgment(judgment) {
  const characters = Array.from(judgment.text); // offsets count characters, and a JavaScript string counts UTF-16 units
  const marks = judgment.marks.map(([start, end, kind, label]) => ({ start, end, kind, label, pieces: [] }));
  const sections = judgment.sections.length ? judgment.sections : [[0, characters.length, ""]];
  byId("judgment").replaceChildren(
    ...sections.map(([start, , name], index) => {
      const section = element("section");
      const end = sections[index + 1]?.[0] ?? characters.length;
      section.append(element("h3", name.replaceAll("_", " ")), markedText(characters, index ? start : 0, end, marks));
      return section;
    }),
  );
  const byLabel = new Map();
  for (const mark of marks) {
    const others = byLabel.get(mark.label) ?? [];
    const isAroundAnswer = mark.kind === "evidence" && others[0]?.kind === "answer";
    if (!isAroundAnswer) byLabel.set(mark.label, [...others, mark]);
  }
  byId("legend").replaceChildren(...[...byLabel].map(([label, own]) => legendButton(label, own)));
  byId("judgment").scrollTop = 0;
}

function choose(row, line) {
  state.chosen = row;
  document.querySelector("tr.chosen")?.classList.remove("chosen");
  line.classList.add("chosen");
  byId("panel").hidden = false;
  byId("name").textContent = row.cells[1];
  byId("doubts").replaceChildren(...row.doubts.map((doubt) => element("li", doubt)));
  const filled = columns.map((name, index) => [name, row.cells[index]]).slice(2).filter(([, cell]) => cell !== null);
  byId("cells").replaceChildren(...filled.flatMap(([name, cell]) => [element("dt", name), element("dd", String(cell))]));
  showJudgment(JSON.parse(judgments[row.index].textContent));
}

columns.forEach((name, index) => {
  const sort = () => {
    state.descending = index === state.column ? !state.descending : index === 0;
    state.column = index;
    update();
  };
  const heading = element("th", "", { title: name, onclick: sort });
  heading.append(element("button", name));
  byId("head").append(heading);
  byId("column").append(element("option", `in ${name}`, { value: index }));
});
for (const id of ["filter", "column", "doubtful"]) byId(id).oninput = update;
byId("more").onclick = showMore;
byId("close").onclick = () => (byId("panel").hidden = true);
byId("rows").onkeydown = (event) => {
  const line = event.target;
  const target = { Enter: line, ArrowDown: line.nextElementSibling, ArrowUp: line.previousElementSibling }[event.key];
  if (!target) return;
  event.preventDefault();
  target.focus();
  target.click();
};
document.onkeydown = (event) => {
  if (event.key === "Escape") byId("close").click();
};
new IntersectionObserver((entries) => entries.at(-1).isIntersecting && showMore(), {
  root: byId("results"),
  rootMargin: "400px 100000px", // the button stays at the left when a wide table is scrolled sideways
}).observe(byId("more"));
update();
