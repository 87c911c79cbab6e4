package preprocess

import (
	"slices"

	"assay/learn"
	"assay/learn/smote"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[SmoteTomek]("smote-tomek", "Balances the classes of the labelled training rows. "+
		"SMOTE adds rows between neighbours until every class is as large as the largest. "+
		"Then Tomek links, the pairs of mutual nearest neighbours from different classes, are removed. "+
		"Both use Euclidean distance, so put features with different units through normalize first.")
}

// SmoteTomek is the options of the smote-tomek stage.
type SmoteTomek struct {
	Smote  bool   `opt:"smote" default:"true" doc:"Whether to add rows."`
	K      int    `opt:"k" default:"5" min:"1" max:"1000" doc:"A new row lies between a row and one of its k nearest in the same class."`
	Tomek  bool   `opt:"tomek" default:"true" doc:"Whether to remove Tomek links."`
	Remove string `opt:"remove" default:"both" oneof:"both majority" doc:"Which rows of a link go: both, or only the one whose class was the larger before SMOTE."`
}

// smoteMaxValues bounds the features of the new rows, at 4 GB. A target with very
// many classes would otherwise multiply the data by their number.
const smoteMaxValues = 500_000_000

// Traits implements stage.TraitsProvider.
func (o *SmoteTomek) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: !o.Smote}
}

// Resample implements stage.Resampler.
func (o *SmoteTomek) Resample(env *stage.Env, train *stage.Examples) (*stage.Resampling, error) {
	classes := len(train.Classes)
	before, set := smote.CountClasses(train.Y, classes), smote.Set{X: train.X, Y: train.Y}
	var removed []int
	var err error
	if o.Smote {
		if set, err = o.oversample(env, train, before); err != nil {
			return nil, err
		}
	}
	if o.Tomek {
		if removed, err = o.removeLinks(env, train, set, before); err != nil {
			return nil, err
		}
	}
	oversampled, after := smote.CountClasses(set.Y, classes), smote.CountClasses(learn.Take(set.Y, removed), classes)
	for class, lost := range after {
		after[class] = oversampled[class] - lost
	}
	env.Table("classes", table.New(table.Strings("class", train.Classes),
		table.Ints("before", before), table.Ints("oversampled", oversampled), table.Ints("after", after)))
	return buildResampling(set, removed), nil
}

func (o *SmoteTomek) oversample(env *stage.Env, train *stage.Examples, counts []int) (smote.Set, error) {
	required, total := smote.RequiredCounts(counts)
	if total > smoteMaxValues/train.X.Cols {
		return smote.Set{}, table.Errorf("balancing %d classes would add %d rows of %d features, and the limit is %d values; merge or filter out rare classes, or say `smote: false`",
			len(counts), total, train.X.Cols, smoteMaxValues)
	}
	largest := slices.Max(counts)
	for class, n := range counts {
		if n == 1 && n < largest {
			env.Notef("Class %q has a single labelled row, so SMOTE left it alone.", train.Classes[class])
		} else if required[class] > 0 && n <= o.K {
			env.Notef("Class %q has %d labelled rows, so SMOTE used k = %d for it.", train.Classes[class], n, n-1)
		}
	}
	return smote.Oversample(env.Context(), train.X, train.Y, len(counts), o.K, env.Rand())
}

func (o *SmoteTomek) removeLinks(env *stage.Env, train *stage.Examples, set smote.Set, counts []int) ([]int, error) {
	links, err := set.FindLinks(env.Context())
	if err != nil {
		return nil, err
	}
	ends := smote.Both
	if o.Remove == "majority" {
		ends = smote.Majority
	}
	removed, retained := smote.SelectRemovals(links, set.Y, counts, ends)
	for _, class := range retained {
		env.Notef("Every row of class %q is in a Tomek link, so one was kept.", train.Classes[class])
	}
	return removed, nil
}

// buildResampling closes up the synthetic rows that stay, in place.
func buildResampling(set smote.Set, removed []int) *stage.Resampling {
	given := set.X.Rows - len(set.Parents)
	n, _ := slices.BinarySearch(removed, given)
	r := &stage.Resampling{Drop: removed[:n], Parents: set.Parents[:0]}
	removed = removed[n:]
	for i, parents := range set.Parents {
		if len(removed) > 0 && removed[0] == given+i {
			removed = removed[1:]
			continue
		}
		copy(set.X.Row(given+len(r.Parents)), set.X.Row(given+i))
		r.Parents = append(r.Parents, parents)
	}
	r.X = set.X.Slice(given, given+len(r.Parents))
	return r
}
