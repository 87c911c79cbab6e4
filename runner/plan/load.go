package plan

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/stage"
)

// Changes is what a command line changes in a config.
type Changes struct {
	Profiles []string
	// Set holds overrides written as path=value.
	Set    []string
	Ablate bool
}

// Load reads a config file, and returns its Plan or every error that it has.
func Load(path string, changes Changes) (*Plan, error) {
	root, err := config.Load(path)
	if root == nil {
		return nil, err
	}
	p, planErr := New(root, changes)
	if err := config.Join(err, planErr); err != nil {
		return nil, err
	}
	p.Path, err = filepath.Abs(path)
	return p, err
}

// New is Load for a config that has been parsed.
func New(root *config.Node, changes Changes) (*Plan, error) {
	if root.Kind != config.Mapping {
		return nil, root.Errorf("a config is a mapping with keys such as `stages`, but this is %s", root.Kind)
	}
	b := &builder{
		plan:     &Plan{Profile: strings.Join(changes.Profiles, "+"), byValues: map[string]*Cell{}},
		original: root,
		changed:  len(changes.Profiles)+len(changes.Set) > 0,
		declared: map[declaredKey]*Declared{},
	}
	b.applyChanges(root, changes)
	p := b.plan
	b.addError(stage.Parts().Decode(p.Config, &p.Settings, ""))
	if figure.IsFontFile(p.Font) {
		b.addError(stage.Parts().Decode(p.Config.Get("font"), (*config.Path)(&p.Font), "font"))
	}
	b.readTolerances()
	if p.Stages != nil {
		b.expandExperiments()
	}
	if len(b.errs) == 0 {
		b.warnShadowed()
		b.checkIllustrators()
		b.resolveClaims()
		b.checkModelsWhere()
		b.checkDefaultModel()
		b.nameFileAxes()
	}
	if err := b.joinErrors(); err != nil {
		return nil, err
	}
	return p, nil
}

type builder struct {
	plan *Plan
	// original is the config before any change.
	original *config.Node
	changed  bool
	declared map[declaredKey]*Declared
	// set holds the --set overrides, and shadowed the number of cells that undo each.
	set      []config.Override
	shadowed []int
	// trialCount and steps count those of the cells so far.
	trialCount, stepCount int
	errs                  []error
}

func (b *builder) addError(err error) {
	if err != nil && len(b.errs) < config.MaxErrors {
		b.errs = append(b.errs, err)
	}
}

func (b *builder) joinErrors() error { return config.Join(b.errs...) }

// applyChanges applies the command line, and leaves a config that needs none.
func (b *builder) applyChanges(root *config.Node, changes Changes) {
	profiles := root.Get("profiles")
	b.checkProfiles(root, profiles)
	for _, name := range changes.Profiles {
		if profiles.Get(name) == nil {
			b.addError(fmt.Errorf("%s has no profile %q%s", root.Pos.Name, name, suggest.Hint(name, profiles.Names())))
			continue
		}
		overrides, _ := config.Overrides(profiles.Get(name)) // checkProfiles has reported any error.
		root = b.applyOverrides(root, overrides, settingNames())
	}
	set := changes.Set
	if changes.Ablate {
		set = append(slices.Clip(set), "ablate.always=true")
	}
	b.plan.Overrides = set
	for _, text := range set {
		o, err := parseSet(text, root.Pos.Source)
		if err != nil {
			b.addError(err)
			continue
		}
		overrides := []config.Override{o}
		if o.Path == "repeats" { // Whoever types this means every experiment.
			for _, name := range root.Get("experiments").Names() {
				overrides = append(overrides, config.Override{Path: "experiments." + name + ".repeats", Value: o.Value, Pos: o.Pos})
			}
		}
		b.set, b.shadowed = append(b.set, o), append(b.shadowed, 0)
		root = b.applyOverrides(root, overrides, settingNames())
	}
	if root.Get("name") == nil && root.Pos.Source != nil {
		root = root.With("name", config.Text(FindName(root)))
	}
	b.plan.Config = root.Without("profiles")
}

// FindName returns the name of a config that was read from a file.
func FindName(root *config.Node) string {
	if name := root.Get("name"); name != nil {
		return name.Text
	}
	fileName := filepath.Base(root.Pos.Name)
	return strings.TrimSuffix(fileName, filepath.Ext(fileName))
}

// checkProfiles finds misspelt stage names in every profile, chosen or not.
func (b *builder) checkProfiles(root, profiles *config.Node) {
	if profiles == nil {
		return
	}
	if profiles.Kind != config.Mapping {
		b.addError(profiles.Errorf("profiles: expected a mapping, but found %s", profiles.Kind))
		return
	}
	for _, name := range profiles.Names() {
		overrides, err := config.Overrides(profiles.Get(name))
		b.addError(err)
		b.applyOverrides(root, overrides, settingNames())
	}
}

func parseSet(text string, file *config.Source) (config.Override, error) {
	src := &config.Source{Name: "--set " + text}
	if file != nil {
		src.Dirs = slices.Clone(file.Dirs)
	}
	if dir, err := os.Getwd(); err == nil {
		src.Dirs = append(src.Dirs, dir)
	}
	path, value, ok := strings.Cut(text, "=")
	o := config.Override{Path: strings.TrimSpace(path), Pos: config.Pos{Source: src}}
	if !ok || strings.TrimSpace(value) == "" {
		return o, o.Errorf("expected path=value, as in model.c=10; the value null removes an option")
	}
	var err error
	o.Value, err = config.ParseValue(value, src)
	return o, err
}

// applyOverrides makes overrides. A path starts with a stage's name, or with one of keys.
func (b *builder) applyOverrides(root *config.Node, overrides []config.Override, keys []string) *config.Node {
	for _, o := range overrides {
		stages := root.Get("stages")
		head, _, _ := strings.Cut(o.Path, ".")
		if _, ok := stages.Head(o.Path); ok {
			o.Path = "stages." + o.Path
		} else if !slices.Contains(keys, head) {
			problem := fmt.Sprintf("there is no stage %q%s", head, suggest.Hint(head, slices.Concat(stages.Names(), keys)))
			if slices.Contains(settingNames(), head) {
				problem = head + " is the same for every cell; set it in a profile or with --set"
			}
			b.addError(o.Errorf("%s: %s", o.Path, problem))
			continue
		}
		if changed, err := root.Apply(rewriteNewAxis(root, o)); err != nil {
			b.addError(err)
		} else {
			root = changed
		}
	}
	return root
}

// rewriteNewAxis lets an override such as matrix.model.c=[1, 10] add an axis, whose name has
// dots that are not steps in the path. It returns any other as it is.
func rewriteNewAxis(root *config.Node, o config.Override) config.Override {
	parent, rest := root, o.Path
	if within, ok := strings.CutPrefix(rest, "experiments."); ok {
		name, _ := root.Get("experiments").Head(within)
		parent, rest = root.Get("experiments").Get(name), strings.TrimPrefix(within, name+".")
	}
	name, ok := strings.CutPrefix(rest, "matrix.")
	if !ok || o.Value.Kind != config.List {
		return o
	}
	matrix := cmp.Or(parent.Get("matrix"), &config.Node{Kind: config.Mapping, Pos: o.Pos})
	if _, exists := matrix.Head(name); !exists && matrix.Kind == config.Mapping {
		o.Path, o.Value = strings.TrimSuffix(o.Path, "."+name), matrix.With(name, o.Value)
	}
	return o
}

// fullPath returns an override's path from the top of the config.
func fullPath(o config.Override) string {
	if head, _, _ := strings.Cut(o.Path, "."); slices.Contains(settingNames(), head) {
		return o.Path
	}
	return "stages." + o.Path
}

// pathsOverlap is Override.Overlaps for paths that may leave out `stages`.
func pathsOverlap(a, b config.Override) bool {
	a.Path, b.Path = fullPath(a), fullPath(b)
	return a.Overlaps(b)
}

// countShadowed notes the --set overrides that a cell's own replace.
func (b *builder) countShadowed(overrides []config.Override) {
	for i, set := range b.set {
		if slices.ContainsFunc(overrides, func(o config.Override) bool { return strings.HasPrefix(fullPath(set)+".", fullPath(o)+".") }) {
			b.shadowed[i]++
		}
	}
}

func (b *builder) warnShadowed() {
	for i, set := range b.set {
		switch n := b.shadowed[i]; {
		case n == len(b.plan.Cells):
			b.addError(&config.Error{Pos: set.Pos, Err: errors.New("this has no effect, since the matrix or the experiments set the same path in every cell; change it there, as in --set matrix.model.c=[1,10]")})
		case n > 0:
			b.plan.Warnings = append(b.plan.Warnings,
				fmt.Sprintf("%s has no effect in %d of the %d cells, which set that path themselves", set.Pos, n, len(b.plan.Cells)))
		}
	}
}
