package pybind

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"graphmover/gocore/graph"
	"graphmover/gocore/measure"
	"graphmover/gocore/measure/fgw"
	"graphmover/gocore/measure/histogram"
	"graphmover/gocore/measure/walk"
	"graphmover/gocore/measure/wwl"
	"graphmover/gocore/measure/wwls"
	"graphmover/gocore/ot"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// A spec is the JSON description of a measure; each uses some of the fields.
type spec struct {
	Measure                  string
	Height                   int
	Reg, FeatureScale, Alpha float64
	walk.Settings
	measure.Form
}

// An embedding has room for what any measure keeps of a batch.
type embedding struct {
	clouds     wwls.Embedding
	histograms histogram.Embedding
	graphs     measure.Graphs
	paths      fgw.Paths
	selves     []float64
}

func (e *embedding) blob() blob {
	c, h, g := &e.clouds, &e.histograms, &e.graphs
	b := blob{
		// Python reads these four, for explicit features.
		sectionOf(&h.Entries), sectionOf(&h.Starts), sectionOf(&h.ClassOf), sectionOf(&h.Witnesses),
		sectionOf(&h.Bins.Hashes), sectionOf(&h.Bins.Table),
		sectionOf(&c.Palette.Hashes), sectionOf(&c.Palette.Table), sectionOf(&c.Terms),
		sectionOf(&c.Points), sectionOf(&c.Weights), sectionOf(&c.Clouds), sectionOf(&c.CloudOf), sectionOf(&c.Largest),
		sectionOf(&g.Labels), sectionOf(&g.Features), sectionOf(&g.Keys), sectionOf(&g.ClassOf), sectionOf(&g.Members),
		sectionOf(&e.paths.Lengths), sectionOf(&e.paths.Starts), sectionOf(&e.selves),
	}
	for _, array := range g.Arrays() {
		b = append(b, sectionOf(array))
	}
	return append(b, indexSections(&h.Index)...)
}

func indexSections(x *histogram.Index) blob {
	return blob{sectionOf(&x.Starts), sectionOf(&x.Classes), sectionOf(&x.Values), sectionOf(&x.Sums), sectionOf(&x.Squares)}
}

func adopted(id int64) *embedding {
	e := new(embedding)
	e.blob().adopt(view[byte](id))
	return e
}

// batchOf reads a table of the ids of the arrays of a [graph.Lists], whose names are one to a line.
func batchOf(table int64, names string) (*graph.Batch, error) {
	id, nodes := view[int64](table), 0.0
	for _, n := range view[int32](id[0]) {
		nodes += float64(n)
	}
	if err := work.CheckMemory(8*(nodes+float64(len(view[int32](id[3])))), "arranging the graphs"); err != nil {
		return nil, err
	}
	return graph.NewBatch(graph.Lists{
		Nodes: view[int32](id[0]), Edges: view[int32](id[1]), Directed: view[bool](id[2]), Ends: view[int32](id[3]),
		NodeLabels: view[int32](id[4]), EdgeLabels: view[int32](id[5]), Names: strings.Split(names, "\n"),
	})
}

// keep stores what an embedder returned, unless it failed.
func keep[T any](into *T) func(*T, error) error {
	return func(result *T, err error) error {
		if err == nil {
			*into = *result
		}
		return err
	}
}

// embed reads the table of a batch, which goes on with the features. With byNode
// it keeps a point for every node, even where the measure could do without.
func (s spec) embed(ctx context.Context, progress *work.Progress, table int64, names string, byNode bool) (*embedding, error) {
	batch, err := batchOf(table, names)
	if err != nil {
		return nil, err
	}
	e, features := new(embedding), view[float64](view[int64](table)[6])
	if byNode = byNode || s.FeatureScale != 0 || s.Measure == "continuous" || s.Measure == "fgw" || s.Measure == "walk"; byNode {
		if err := keep(&e.graphs)(measure.NewGraphs(ctx, batch, features)); err != nil {
			return nil, err
		}
	}
	switch s.Measure {
	case "wwls":
		if !byNode {
			return e, keep(&e.clouds)(wwls.Embed(ctx, progress, batch, s.Height))
		}
		return e, cmp.Or(keep(&e.clouds)(wwls.EmbedNodes(ctx, progress, &e.graphs, s.Height)), e.graphs.Smooth(ctx, s.Height))
	case "mean":
		clouds, err := wwls.Embed(ctx, progress, batch, s.Height)
		if err != nil {
			return nil, err
		}
		return e, keep(&e.histograms)(wwls.Means(ctx, clouds))
	case "subtree", "assignment":
		return e, keep(&e.histograms)(histogram.Colours(ctx, batch, s.Height, false))
	case "paths":
		return e, keep(&e.histograms)(histogram.Paths(ctx, batch))
	case "categorical":
		return e, keep(&e.histograms)(wwl.EmbedLabels(ctx, batch, s.Height))
	case "continuous":
		return e, e.graphs.Smooth(ctx, s.Height)
	case "fgw":
		return e, keep(&e.paths)(fgw.ShortestPaths(ctx, &e.graphs))
	case "walk":
		walks, err := walk.Embed(ctx, &e.graphs, s.Settings)
		e.selves = walks.Selves
		return e, err
	}
	return nil, fmt.Errorf("there is no measure %q", s.Measure)
}

func (s spec) wwlsOptions(x, y *embedding) wwls.Options {
	options := wwls.Options{FeatureScale: s.FeatureScale, X: &x.graphs, Y: &y.graphs}
	if s.Reg > 0 {
		options.Smoothing = new(ot.DefaultSmoothing(s.Reg))
	}
	return options
}

func (e *embedding) fgw() fgw.Embedding   { return fgw.Embedding{Graphs: &e.graphs, Paths: &e.paths} }
func (e *embedding) walk() walk.Embedding { return walk.Embedding{Graphs: &e.graphs, Selves: e.selves} }

// source compares two embeddings, which may be the same array. The means of y serve searches, and may be nil.
func (s spec) source(xID, yID int64, means *histogram.Index) pairwise.Source {
	x, y := adopted(xID), adopted(yID)
	if xID == yID {
		y = x
	}
	switch s.Measure {
	case "wwls":
		options := s.wwlsOptions(x, y)
		options.Means = means
		return wwls.Distances(&x.clouds, &y.clouds, options)
	case "mean":
		return histogram.Differences(&x.histograms, &y.histograms, 1)
	case "subtree", "paths":
		return histogram.Products(&x.histograms, &y.histograms, s.Form)
	case "assignment":
		return histogram.Intersections(&x.histograms, &y.histograms, s.Form)
	case "categorical":
		return wwl.Categorical(&x.histograms, &y.histograms)
	case "continuous":
		return wwl.Continuous(&x.graphs, &y.graphs)
	case "fgw":
		return fgw.Distances(x.fgw(), y.fgw(), s.Alpha)
	case "walk":
		return walk.Kernel(x.walk(), y.walk(), s.Settings, s.Form)
	}
	panic("no measure " + s.Measure)
}
