
for (const button of document.querySelectorAll("th button")) {
  const header = button.parentElement;
  button.addEventListener("click", () => {
    const ascending = header.ariaSort !== "ascending";
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = ascending ? "ascending" : "descending";
    const body = header.closest("table").tBodies[0];
    const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
    const entries = [...body.rows].map((row) => {
      const { textContent: text, dataset } = row.cells[header.cellIndex];
      const number = Number(dataset.number);
      return { row, text, number, rank: text === "" ? 2 : Number.isNaN(number) ? 1 : 0 };
    });
    const compareValues = (a, b) => (a.rank === 0 ? a.number - b.number : collator.compare(a.text, b.text));
    entries.sort((a, b) => a.rank - b.rank || (ascending ? 1 : -1) * compareValues(a, b));
    for (const { row } of entries) body.append(row);
  });
}
