// As many labels as can be read: the most telling first, none over another.
const HEIGHT = 16;
const WIDTH = { usual: 200, marked: 300 };
const AIR = { x: 46, y: 26 }; // kept clear around a label while nothing stands out
const MOST = 60;
const COVERS = ".graph-side, .graph-clock, .map-zoom, .map-panel";

const graphemes = new Intl.Segmenter();
const boxOf = ({ offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight }) => ({ left, top, right: left + offsetWidth, bottom: top + offsetHeight });
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** The label cut to a width, which is kept on the node since measuring is slow. */
function fitted(context, node, most) {
  const key = `${context.font} ${most}`;
  if (node.fits?.caption !== node.caption) node.fits = { caption: node.caption };
  if (!node.fits[key]) {
    let text = "";
    for (const { segment } of graphemes.segment(node.caption)) {
      if (context.measureText(text + segment).width > most) {
        text = `${text.replace(/[\s,.:;]+\S{0,8}$/, "")}…`;
        break;
      }
      text += segment;
    }
    node.fits[key] = { text, width: context.measureText(text).width };
  }
  return node.fits[key];
}

export function paintLabels(context, { stage, selected, pointed }, nodes, focus) {
  const isMarked = (node) => node === selected || node === pointed;
  const worth = (node) => (node === pointed) * 4e3 + isMarked(node) * 2e3 + (node.pinned + Boolean(node.title)) * 20 + node.edges.length * node.scale ** 4;
  const isInSight = ({ x, y }) => x > 0 && y > 0 && x < stage.width && y < stage.height;
  const shown = nodes.filter((node) => node.standing !== "unsaid" && isInSight(node) && (!focus || focus.nodes.has(node) || isMarked(node)));
  const air = focus || shown.length < 40 ? { x: 4, y: 1 } : AIR;
  const dots = shown.map(({ x, y, radius }) => ({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius }));
  const taken = [...stage.canvas.parentElement.querySelectorAll(COVERS)].map(boxOf);
  Object.assign(context, { textBaseline: "middle", lineJoin: "round", lineWidth: 4, strokeStyle: stage.colour("canvas") });
  for (const node of shown.sort((a, b) => worth(b) - worth(a)).slice(0, MOST * 4)) {
    const marked = isMarked(node);
    context.font = `${marked ? 600 : 450} ${marked ? 12.5 : 11.5}px ${stage.font}`;
    const { text, width } = fitted(context, node, Math.min(marked ? WIDTH.marked : WIDTH.usual, stage.width * (marked ? 0.5 : 0.33)));
    const boxes = placesAround(node, width, marked ? 9 : 4).filter((box) => box.left > 4 && box.right < stage.width - 4);
    const isFree = (box) => !taken.some((other) => overlap(box, other)) && !dots.some((dot) => overlap(box, dot));
    const box = boxes.find(isFree) ?? (marked && boxes[0]);
    if (!box) continue;
    context.globalAlpha = node.opacity * Math.min(1, node.scale ** 2);
    context.fillStyle = stage.colour(marked ? "text" : "text-soft");
    context.strokeText(text, box.left, box.top + HEIGHT / 2);
    context.fillText(text, box.left, box.top + HEIGHT / 2);
    taken.push({ left: box.left - air.x, right: box.right + air.x, top: box.top - air.y, bottom: box.bottom + air.y });
    if (taken.length === MOST) break;
  }
}

/** To the right, to the left, above and below. */
function placesAround({ x, y, radius }, width, gap) {
  const reach = radius + gap;
  const corners = [[x + reach, y - HEIGHT / 2], [x - reach - width, y - HEIGHT / 2], [x - width / 2, y - reach - HEIGHT], [x - width / 2, y + reach]];
  return corners.map(([left, top]) => ({ left, top, right: left + width, bottom: top + HEIGHT }));
}
