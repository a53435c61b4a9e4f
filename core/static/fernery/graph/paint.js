// Edges and nodes, on the screen.
const TURN = 2 * Math.PI;
const BEND = 0.08;
const ARROW = 6;

/** What is further from the eye is paler. */
const haze = (scale) => Math.min(1, scale ** 4);

export function paintEdges(context, { graph, legend, stage }, focus) {
  // An edge is fainter the longer it is and the more there are of its kind.
  const counts = legend.counts;
  const batches = new Map();
  const lit = [];
  for (const edge of graph.edges.values()) {
    const { a, b, kind } = edge;
    const isLit = focus?.edges.has(edge);
    if (!(legend.shows(edge) || (isLit && focus.isPath)) || a.standing === "unsaid" || b.standing === "unsaid") continue;
    if (isLit) {
      lit.push(edge);
      continue;
    }
    const crowd = Math.sqrt(counts.get(kind) ?? 1);
    const usual = edge.isMinor ? Math.min(0.3, 3 / crowd) : Math.max(0.4, Math.min(0.85, 10 / crowd));
    const length = Math.hypot(a.x - b.x, a.y - b.y) / stage.camera.zoom;
    const near = Math.max(0.3, Math.min(1, 170 / length));
    const alpha = usual * near * Math.min(a.opacity, b.opacity) * haze((a.scale + b.scale) / 2);
    const key = `${kind} ${Math.ceil(alpha * 40) / 40}`;
    if (!batches.has(key)) batches.set(key, []);
    batches.get(key).push(edge);
  }
  const stroke = (edges, kind, alpha, width) => {
    context.globalAlpha = alpha;
    context.strokeStyle = context.fillStyle = stage.colour(`edge-${kind}`);
    context.lineWidth = width;
    context.setLineDash(legend.kinds.get(kind).dash);
    context.beginPath();
    for (const edge of edges) {
      const bend = bendOf(edge);
      context.moveTo(edge.a.x, edge.a.y);
      context.quadraticCurveTo(bend.x, bend.y, edge.b.x, edge.b.y);
    }
    context.stroke();
  };
  for (const [key, edges] of batches) {
    const [kind, alpha] = key.split(" ");
    stroke(edges, kind, Number(alpha), 1.1);
  }
  for (const edge of lit) {
    stroke([edge], edge.kind, 0.95, focus.isPath ? 2.5 : 1.2 + Math.min(1, edge.weight) * 0.6);
    if (legend.kinds.get(edge.kind).isDirected) paintArrow(context, bendOf(edge), edge.b);
  }
  context.setLineDash([]);
}

function bendOf({ a, b, lane }) {
  const side = (a.id < b.id ? 1 : -1) * (lane % 2 ? -1 : 1);
  const bend = BEND * side * (1 + 2 * Math.floor(lane / 2));
  return { x: (a.x + b.x) / 2 + (b.y - a.y) * bend, y: (a.y + b.y) / 2 - (b.x - a.x) * bend };
}

function paintArrow(context, from, node) {
  const angle = Math.atan2(from.y - node.y, from.x - node.x);
  const step = (point, turn, length) => ({ x: point.x + Math.cos(angle + turn) * length, y: point.y + Math.sin(angle + turn) * length });
  const tip = step(node, 0, node.radius + 1);
  context.beginPath();
  for (const { x, y } of [tip, step(tip, 0.45, ARROW + 2), step(tip, -0.45, ARROW + 2)]) context.lineTo(x, y);
  context.fill();
}

export function paintNodes(context, { stage, selected, pointed }, nodes) {
  const circle = (node, radius) => {
    context.beginPath();
    context.arc(node.x, node.y, radius, 0, TURN);
  };
  for (const node of nodes) {
    const hue = stage.colour(node.type);
    const paper = stage.colour("canvas");
    const isHollow = node.standing === "said";
    context.globalAlpha = node.opacity;
    context.fillStyle = paper;
    circle(node, node.radius + 1.2);
    context.fill();
    context.globalAlpha = node.opacity * haze(node.scale);
    context.fillStyle = context.strokeStyle = hue;
    context.lineWidth = 1.5;
    circle(node, node.radius - (isHollow ? 0.75 : 0));
    if (isHollow) context.stroke();
    else context.fill();
    if (node.pinned) {
      context.fillStyle = isHollow ? hue : paper;
      circle(node, node.radius / 3);
      context.fill();
    }
    if (node === selected || node === pointed) {
      context.globalAlpha = node === selected ? 1 : 0.55;
      context.lineWidth = 2;
      circle(node, node.radius + 4);
      context.stroke();
    }
  }
}
