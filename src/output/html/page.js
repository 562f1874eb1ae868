// What a page adds if it may run script: values under the pointer, and tables that sort.
// Words from the record are only ever set as text.

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function all(parent, selector) {
	return /** @type {HTMLElement[]} */ (Array.from(parent.querySelectorAll(selector)));
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} className
 */
function append(parent, tag, className, text = "") {
	const child = document.createElement(tag);
	child.className = className;
	child.textContent = text;
	return parent.appendChild(child);
}

/** @param {string | undefined} list */
function lines(list) {
	return (list ?? "").split("\n").slice(0, -1);
}

/**
 * A box beside the stretch of a plot between two percentages, on the side with more room.
 * @param {Element} plot
 * @param {number} from
 * @param {number} to
 */
function addTip(plot, from, to) {
	const tip = append(plot, "div", "tip");
	if (from + to < 100)
		tip.style.left = `calc(${Math.min(to, 50)}% + 8px)`;
	else
		tip.style.right = `calc(${Math.min(100 - from, 50)}% + 8px)`;
	return tip;
}

/** @param {HTMLElement} stack */
function followPointer(stack) {
	const ends = lines(stack.dataset.ends).map(Number);
	const names = lines(stack.dataset.names);
	let slot = -1;

	function clear() {
		for (const old of all(stack, ".tip, .cursor"))
			old.remove();
	}

	/** @param {Element | null} pointed the plot that gets the slot's name */
	function show(pointed) {
		const from = ends[slot - 1] ?? 0, to = ends[slot];
		for (const plot of slot < 0 ? [] : all(stack, ".plot")) {
			const keys = all(plot.parentElement ?? plot, "[data-values]");
			append(plot, "div", "cursor").style.cssText = `left:${from}%;width:${to - from}%`;
			if (keys.length === 0)
				continue;
			const tip = addTip(plot, from, to);
			if (plot === pointed)
				append(tip, "b", "", names[slot]);
			for (const key of keys) {
				const value = lines(key.dataset.values)[slot];
				if (value)
					append(tip, "span", key.className, `${key.firstChild?.textContent} ${value}`);
			}
		}
	}

	/** @param {PointerEvent} event */
	function point(event) {
		const target = /** @type {Element} */ (event.target);
		const plot = target.closest(".plot");
		clear();
		if (!plot)
			return;
		const box = plot.getBoundingClientRect();
		const at = 100 * (event.clientX - box.left) / box.width;
		const words = target.closest(".span")?.getAttribute("aria-label");
		slot = ends.findIndex(end => end >= at);
		show(plot);
		if (words) {
			const tip = addTip(plot, at, at);
			tip.textContent = words;
			tip.style.top = `${event.clientY - box.top + 12}px`;
		}
	}

	// The browser would show a span's title too, a second later.
	for (const title of all(stack, ".span title")) {
		title.parentElement?.setAttribute("aria-label", title.textContent ?? "");
		title.remove();
	}
	stack.addEventListener("pointermove", point);
	stack.addEventListener("pointerdown", point);
	stack.addEventListener("mouseleave", clear);
	stack.addEventListener("blur", clear);
	stack.addEventListener("focus", () => stack.setAttribute("aria-live", "polite"));
	stack.addEventListener("keydown", event => {
		/** @type {Record<string, number | undefined>} */
		const moves = { ArrowLeft: slot - 1, ArrowRight: slot + 1, Home: 0, End: ends.length };
		const wanted = moves[event.key];
		clear();
		if (wanted === undefined)
			return;
		event.preventDefault();
		slot = Math.min(Math.max(wanted, 0), ends.length - 1);
		show(stack.querySelector(".plot"));
	});
}

/**
 * Figures go highest first and names in order; a second click turns that round. Gaps stay last.
 * @param {HTMLElement} table
 * @param {HTMLElement} heading
 * @param {number} column
 */
function sortBy(table, heading, column) {
	const before = heading.getAttribute("aria-sort");
	const descending = before ? before === "ascending" : column > 0;
	const collator = new Intl.Collator("en", { numeric: true });
	const rows = all(table, "tbody tr").map(row => {
		const cell = row.children[column];
		const value = Number(cell.getAttribute("data-value") ?? NaN);
		return { row, value, text: cell.textContent ?? "" };
	});

	rows.sort((a, b) => Number(!a.text) - Number(!b.text) ||
		(descending ? -1 : 1) * (a.value - b.value || collator.compare(a.text, b.text)));
	for (const other of all(table, "[aria-sort]"))
		other.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
	table.querySelector("tbody")?.replaceChildren(...rows.map(({ row }) => row));
}

all(document, ".stack").forEach(followPointer);
for (const table of all(document, ".sorts")) {
	all(table, "thead th").forEach((heading, column) => {
		const text = heading.textContent ?? "";
		heading.textContent = "";
		append(heading, "button", "", text);
		heading.addEventListener("click", () => sortBy(table, heading, column));
	});
}
