// Which labels to offer for a group.

const CHOICES = 6;
/** A merge comes before a new name if one of this many nearest groups has the label. */
const NEAR_ENOUGH = 3;

/** Labels by the rank of the nearest group that has them; the group's own label comes first. */
function labelsNear(group) {
  const ranks = new Map();
  const meet = (label, rank) => isLabel(label) && !ranks.has(label) && ranks.set(label, rank);
  meet(summaries[group.id].label, -1);
  for (const text of group.texts) if (!alone[text]) meet(verdicts[text], -1);
  group.near.forEach((other, rank) => meet(summaries[other].label, rank));
  return ranks;
}

/** The name of the group's cluster, and whether that is one of the user's own classes. */
function clusterOf(group) {
  const isClass = run.classes.includes(group.cluster);
  const name = run.clusters[group.cluster];
  return { isClass, name: isClass ? spelling(nameToday(spelling(name))) : spelling(tidyName(name)) };
}

/** The label that ceil has learnt for the group, or null. */
function predicted(group) {
  const { isClass, name } = clusterOf(group);
  return isClass ? name : null;
}

/** For a cluster that ceil kept apart from the classes: the label given in it since, or a new one. */
function ofOwnCluster(group) {
  const mates = [...group.near.map((id) => run.groups[id]), ...run.groups].filter(({ cluster }) => cluster === group.cluster);
  const tells = (name) => name !== null && !labels.get(name).lone;
  return mates.map(({ id }) => summaries[id].label).find(tells) ?? clusterOf(group).name;
}

/** Names to accept with one key, likeliest first: labels to merge into, and new ones. */
function suggestions(group) {
  const { label, open } = summaries[group.id];
  const ranks = labelsNear(group);
  const isOdd = (name) => !ranks.has(name) && labels.get(name)?.lone && group.texts.some((text) => verdicts[text] === name);
  const fresh = [spelling(tidyName(group.name)), clusterOf(group).name].filter((name) => name && !isOdd(name));
  const merges = [...ranks].slice(0, CHOICES - fresh.length);
  // The more groups this person puts under one label, the further a label reaches.
  const reach = Math.max(NEAR_ENOUGH, summaries.filter(({ label }) => label !== null).length / (labels.size || 1));
  const [nearest] = merges.filter(([name, rank]) => rank < reach && !labels.get(name).lone).map(([name]) => name);
  const learnt = predicted(group) ?? (run.classes.length ? ofOwnCluster(group) : nearest);
  const likely = (open ? null : label) ?? (run.n_learnt === null && isOdd(learnt) ? null : learnt);
  // The group's own name is always among the first two, so that its key is never far.
  const names = [likely, fresh[0], ...merges.map(([name]) => name), ...fresh];
  return [...new Set(names.filter(Boolean))];
}

/** Every label but `except` that holds each word typed, those near the group first. */
function completions(typed, group, except) {
  const words = fold(typed).split(" ");
  const names = new Set([...labelsNear(group).keys(), ...labels.keys()]);
  return [...names].filter((name) => name !== except && words.every((word) => fold(name).includes(word)));
}
