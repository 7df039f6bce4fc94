// A run with --group-by shows one group at a time: which one, and what a search finds in the others.

const GROUP_LINKS = 8;
const islandsByGroup = new Map(grouped(data.clusters, ({ group }) => group).map((own) => [own[0].group, own.flatMap(({ number }) => islandsOf.get(number))]));

/** The group that the address names; else that of what it opens; else the largest. */
function addressedGroup() {
  const kind = LEVELS.findLast((level) => level in state);
  const number = Number(state[kind]);
  const holds = (cluster) => (kind === "theme" ? cluster.theme === number : cluster.number === (kind === "cluster" ? number : data.islands.clusters[number]));
  return [state.group, data.clusters.find(holds)?.group, ...groupSizes.keys()].find((name) => groupSizes.has(name));
}

/** Links to the search's matches in the other groups, most first. */
function otherGroups() {
  if (data.groupColumn === null || !selection.searching) return false;
  const everywhere = new Selection(state, { root: { islands: [...islandsByGroup.values()].flat() } });
  const counted = [...islandsByGroup].map(([group, islands]) => [group, everywhere.count({ islands })]);
  const found = counted.filter(([group, count]) => count && group !== tree.group).sort((a, b) => b[1] - a[1]);
  if (!found.length) return false;
  const links = found.map(([group, count]) => link("a", { ...opening(tree.root), group, show: null }, element("bdi", {}, groupTitle(group)), ` (${whole(count)})`));
  const rest = links.splice(GROUP_LINKS);
  const more = button(".more", "more-groups", `and ${plural(rest.length, "more group")}`, () => {
    more.replaceWith(...rest);
    rest[0].focus();
  });
  const lead = `${whole(sum(found.map(([, count]) => count)))} more in other groups:`;
  return element("p.note.offers", { id: "other-groups" }, lead, ...links, rest.length > 0 && more);
}
