package match

// stage is how weak the evidence is that may decide a pair. The next stage opens
// only when no block gets any further, and each decision starts them over.
type stage uint8

const (
	byKey           stage = iota // The key itself, the ids of siblings, and the family.
	byUndeclaredKey              // An undeclared key, read from an argument in which no declared one was found.
	byItem                       // The item's other fields.
	byIgnored                    // The arguments under ignore_changes.
	byPosition                   // Parallel lists, and at last the position.
	byTags                       // A key in the tags of an object that is left over.
	byResemblance                // What a leftover object shares with a new item.

	lastStage = byResemblance
)

// step is one kind of evidence. It sees only what the steps before it have left.
type step struct {
	name string
	from stage
	run  func(*table)
}

// steps is all of the matching of one block, from the strongest evidence to the weakest.
// It is a function since the steps read other blocks, and so lead back here.
func steps() []step {
	return []step{
		{"moved block that renames", byKey, (*table).pairRenamed},
		{"unedited list", byKey, (*table).pairUnedited},
		{"key in arguments", byKey, (*table).pairByKey},
		{"key in some arguments", byKey, (*table).pairByStoredKey},
		{"key in tags", byKey, (*table).pairByKeyInTags},
		{"refusal of the position", byKey, (*table).refusePositions},
		{"ids of siblings", byKey, (*table).pairBySiblings},
		{"key between other texts", byKey, (*table).pairByAffixes},
		{"key read back", byKey, func(t *table) { t.pairByRecoveredKey(false) }},
		{"family", byKey, func(t *table) { t.followFamily(true) }},
		{"undeclared key read back", byUndeclaredKey, func(t *table) { t.pairByRecoveredKey(true) }},
		{"names that are gone", byItem, (*table).keepNames},
		{"all fields", byItem, func(t *table) { t.pairInFull(ofItem, false) }},
		{"family of another length", byItem, func(t *table) { t.followFamily(false) }},
		{"fields of the key", byItem, (*table).pairByKeyFields},
		{"most fields", byItem, (*table).pairInPart},
		{"ignored arguments", byIgnored, (*table).pairByIgnored},
		{"position", byPosition, (*table).pairByPosition},
		{"first of twins", byPosition, (*table).pairFirstTwin},
		{"only instance", byPosition, (*table).pairSingle},
		{"key read back from tags", byTags, (*table).recoverFromTags},
		{"stored in another form", byResemblance, (*table).pairOtherForms},
		{"resemblance at one position", byResemblance, (*table).pairByResemblance},
		{"parents by their ids", byKey, (*table).vouch},
	}
}

// solve takes the steps that the stage allows.
func (t *table) solve() {
	t.g.edited = t.g.edited || !t.still()
	for _, step := range t.g.m.steps {
		if step.from <= t.g.m.stage {
			step.run(t)
		}
	}
	t.noteDisplaced()
}
