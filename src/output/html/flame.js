// The flame graph, with callers above what they called. It follows page.js, and uses its functions.
// Only the frames that are wide enough to see become elements, so a large profile stays quick.

/**
 * @typedef {{ kind: string, name: string, place: string, isMatch: boolean }} Frame
 * @typedef {{ frame: Frame, parent?: Call, children: Call[], self: number[], total: number[] }} Call
 * Each has its microseconds on a CPU, and then those of waiting.
 */

const ROW_PX = 18, NARROWEST_PX = 2, NARROWEST_LABEL_PX = 24;

/**
 * Each call comes before those below it, so the first is the root.
 * @param {HTMLElement} flame
 */
function readCalls(flame) {
	const frames = lines(flame.dataset.frames).map(line => {
		const space = line.indexOf(" "), [name, place] = line.slice(space + 1).split("\t");
		return { kind: line.slice(0, space), name, place, isMatch: false };
	});
	const whole = { kind: "program", name: "all", place: "", isMatch: false };
	/** @type {Call[]} */
	const calls = [{ frame: whole, children: [], self: [0, 0], total: [0, 0] }];
	const path = [calls[0]];

	for (const line of lines(flame.dataset.nodes)) {
		const [depth, frame, ...self] = line.split(" ").map(Number);
		const call = { frame: frames[frame], parent: path[depth], children: [], self, total: [...self] };
		call.parent.children.push(call);
		calls.push(path[depth + 1] = call);
	}
	for (const { parent, total } of calls.slice().reverse())
		total.forEach((time, which) => parent && (parent.total[which] += time));
	return { frames, calls };
}

/** @param {number} microseconds */
function duration(microseconds) {
	return microseconds < 1e6 ? `${(microseconds / 1e3).toFixed(1)} ms` : `${(microseconds / 1e6).toFixed(2)} s`;
}

/**
 * Neighbours differ a little in colour, and a function has the same one everywhere.
 * @param {string} name
 */
function shade(name) {
	let hash = 0;
	for (let i = 0; i < name.length; i++)
		hash = (hash * 31 + name.charCodeAt(i)) % 997;
	return String(hash % 25);
}

/** @param {HTMLElement} flame */
function showFlame(flame) {
	const { frames, calls } = readCalls(flame);
	const root = calls[0];
	let pixels = 0, zoomed = root, which = root.total[0] > 0 || root.total[1] === 0 ? 0 : 1;
	/** @type {Map<any, Call>} */
	const drawn = new Map();

	flame.replaceChildren();
	const controls = append(flame, "div", "controls");
	const modes = ["CPU", "Waiting"].map(text => append(controls, "button", "mode", text));
	const reset = append(controls, "button", "reset", "Reset zoom");
	const found = append(controls, "span", "found");
	const search = /** @type {HTMLInputElement} */ (append(controls, "input", ""));
	const graph = append(flame, "div", "graph");
	const status = append(flame, "p", "status");

	/** @param {number} time */
	function amount(time) {
		return `${duration(time)} (${(100 * time / (root.total[which] || 1)).toFixed(1)}%)`;
	}

	/** @param {Call | undefined} call by default the one that is zoomed into */
	function describe(call = zoomed === root ? undefined : zoomed) {
		status.textContent = call ?
			`${amount(call.total[which])}, self ${duration(call.self[which])}: ${call.frame.name}${call.frame.place}` :
			"Width is time, and callers are above what they called. Click a frame to zoom in.";
	}

	/**
	 * @param {Call} call
	 * @param {number} depth
	 * @param {number} left as a share of the graph, like the width
	 * @param {number} width
	 */
	function addBox(call, depth, left, width) {
		const { kind, name, isMatch } = call.frame, hasLabel = width * pixels >= NARROWEST_LABEL_PX;
		const box = append(graph, "button", isMatch ? `${kind} match` : kind, hasLabel ? name : "");
		box.style.cssText = `left:${100 * left}%;width:${100 * width}%;top:${depth * ROW_PX}px;--shade:${shade(name)}`;
		box.tabIndex = hasLabel ? 0 : -1;
		drawn.set(box, call);
		return box;
	}

	function draw() {
		const whole = zoomed.total[which], above = [];
		let rows = 0;

		pixels = graph.clientWidth;
		graph.replaceChildren();
		drawn.clear();
		for (let call = zoomed.parent; call; call = call.parent)
			above.unshift(call);
		above.forEach((call, depth) => addBox(call, depth, 0, 1).classList.add("above"));
		const pending = [{ call: zoomed, depth: above.length, left: 0 }];
		for (let { call, depth, left } of pending) {
			addBox(call, depth, left, whole ? call.total[which] / whole : 1);
			rows = Math.max(rows, depth + 1);
			const wide = call.children.filter(child => child.total[which] / whole * pixels >= NARROWEST_PX);
			for (const child of wide.sort((a, b) => b.total[which] - a.total[which])) {
				pending.push({ call: child, depth: depth + 1, left });
				left += child.total[which] / whole;
			}
		}
		graph.style.height = `${rows * ROW_PX}px`;
		modes.forEach((mode, index) => mode.setAttribute("aria-pressed", String(index === which)));
		reset.toggleAttribute("disabled", zoomed === root);
		describe(undefined);
	}

	// A match below another is not counted again.
	function find() {
		const wanted = search.value.toLowerCase(), pending = [root];
		let time = 0;

		for (const frame of frames)
			frame.isMatch = wanted !== "" && (frame.name + frame.place).toLowerCase().includes(wanted);
		for (const call of wanted ? pending : []) {
			if (call.frame.isMatch)
				time += call.total[which];
			else
				call.children.forEach(child => pending.push(child));
		}
		found.textContent = wanted ? `Matches: ${amount(time)}` : "";
		graph.classList.toggle("searched", wanted !== "");
		draw();
	}

	/** @param {Call} call */
	function zoom(call) {
		zoomed = call;
		draw();
		for (const [box, its] of drawn)
			if (its === call)
				box.focus();
	}

	Object.assign(search, { type: "search", placeholder: "Search functions", ariaLabel: "Search functions" });
	modes.forEach((mode, index) => {
		mode.toggleAttribute("disabled", root.total[index] === 0);
		mode.addEventListener("click", () => {
			which = index;
			zoomed = root;
			find();
		});
	});
	reset.addEventListener("click", () => zoom(root));
	search.addEventListener("input", find);
	graph.addEventListener("click", event => zoom(drawn.get(event.target) ?? zoomed));
	graph.addEventListener("keydown", event => event.key === "Escape" && zoom(root));
	for (const type of ["pointerover", "focusin"])
		graph.addEventListener(type, event => describe(drawn.get(event.target)));
	// Drawing takes the focus from a frame, and a phone's keyboard is a resize too.
	addEventListener("resize", () => graph.clientWidth !== pixels && draw());
	draw();
}

all(document, ".flame").forEach(showFlame);
