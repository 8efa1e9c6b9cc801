package pybind

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"graphmover/gocore/nn"
	"graphmover/gocore/wgdl"
	"graphmover/gocore/work"
)

// A design is the JSON description of a model. Without a dictionary it pools.
type design struct {
	nn.Architecture
	Labels     int
	Dictionary *wgdl.Settings
}

func decode(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func newModel(text string) (*nn.Model[float32], design, error) {
	var d design
	if err := decode(text, &d); err != nil {
		return nil, d, err
	}
	sizes := append([]int{d.Inputs, d.Classes, d.HeadWidth, len(d.Widths), d.Labels + 1, d.Inputs - d.Labels + 1}, d.Widths...)
	readout := nn.Pooling[float32](!d.GIN)
	if d.Dictionary != nil {
		d.Dictionary.Labels = d.Labels
		readout = wgdl.Readout[float32](*d.Dictionary)
		sizes = append(sizes, d.Dictionary.KeysPerClass, d.Dictionary.KeyNodes, d.Dictionary.Iterations)
	}
	if slices.Min(sizes) < 1 { // The design may come from a file.
		return nil, d, errors.New("the network's sizes are impossible")
	}
	return nn.NewModel(d.Architecture, readout), d, nil
}

// Layout lists, in JSON, the name and shape of each array in a model's state.
func Layout(designText string) (layout string, err error) {
	_, err = guard(func() error {
		model, _, err := newModel(designText)
		if err != nil {
			return err
		}
		text, err := json.Marshal(model.State())
		layout = string(text)
		return err
	})
	return layout, err
}

// exchange pairs a model's state with Python's arrays, whose ids are in the order of [Layout].
func exchange(model *nn.Model[float32], state int64, move func(ours, theirs []float32)) {
	for k, array := range model.State() {
		theirs := view[float32](view[int64](state)[k])
		if len(theirs) != array.Rows*array.Cols {
			panic(fmt.Sprintf("%s has %d values, not %d", array.Name, len(theirs), array.Rows*array.Cols))
		}
		move(array.Data, theirs)
	}
}

func load(ours, theirs []float32) { copy(ours, theirs) }
func save(ours, theirs []float32) { copy(theirs, ours) }

// dataOf reads the table of a batch, which goes on with the features, classes and weights.
func dataOf(table int64, names string, labels int) (*nn.Data[float32], error) {
	if table == 0 {
		return nil, nil
	}
	batch, err := batchOf(table, names)
	id := view[int64](table)[6:]
	return &nn.Data[float32]{
		Batch: batch, Labels: labels,
		Features: view[float32](id[0]), Classes: view[int32](id[1]), Weights: view[float32](id[2]),
	}, err
}

// Train continues from the state, or initialises it if it has made no step. After
// each epoch it fills a row of history, and saves the state unless an earlier one
// validated better. counters holds the state's epochs and steps, and the rows filled.
func Train(job int64, workers int, designText, trainingText, names string, training, validation, state, counters, history int64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		model, d, err := newModel(designText)
		var settings nn.Training
		data, dataErr := dataOf(training, names, d.Labels)
		held, heldErr := dataOf(validation, names, d.Labels)
		if err := cmp.Or(err, dataErr, heldErr, decode(trainingText, &settings)); err != nil {
			return nil, err
		}
		model.MakeTrainable()
		count, records := view[int64](counters), cast[nn.Record](view[float64](history))
		if model.Epochs, model.Steps = int(count[0]), int(count[1]); model.Steps > 0 {
			exchange(model, state, load)
		} else {
			model.Initialise(data, settings.Seed)
		}
		err = model.Train(ctx, pool, settings, data, held, func(record nn.Record, keep bool) {
			if keep {
				exchange(model, state, save)
				count[0], count[1] = int64(model.Epochs), int64(model.Steps)
			}
			records[count[2]] = record
			count[2]++
		})
		if err == nil && settings.Epochs == 0 {
			exchange(model, state, save)
		}
		return nil, err
	})
}

// A spare is a model kept from a small prediction, which takes less time than clearing fresh memory does.
type spare struct {
	designText string
	design     design
	model      *nn.Model[float32]
}

var spares sync.Pool

const spareNodes = 1000

func takeSpare(designText string) (*spare, error) {
	if s, ok := spares.Get().(*spare); ok && s.designText == designText {
		return s, nil
	}
	model, d, err := newModel(designText)
	return &spare{designText, d, model}, err
}

// Predict fills the class probabilities and the readout's vectors of some graphs.
// keyPoints is the result of [KeyPoints], or 0 for a model without keys.
func Predict(job int64, workers int, designText, names string, graphs, state, keyPoints, probabilities, vectors int64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		s, err := takeSpare(designText)
		if err != nil {
			return nil, err
		}
		model := s.model
		data, err := dataOf(graphs, names, s.design.Labels)
		if err != nil {
			return nil, err
		}
		if len(data.NodeLabels) <= spareNodes {
			defer spares.Put(s)
		}
		if exchange(model, state, load); keyPoints != 0 {
			var points []float32
			blob{sectionOf(&points)}.adopt(view[byte](keyPoints))
			wgdl.Freeze(model, points)
			defer wgdl.Freeze(model, nil) // A spare must not point into Python's memory.
		}
		return nil, model.Predict(ctx, pool, data, view[float64](probabilities), view[float64](vectors))
	})
}

// startLoaded is start for a job that needs a model in its state.
func startLoaded(job int64, workers int, designText string, state int64, f func(context.Context, work.Pool, *nn.Model[float32]) (blob, error)) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		model, _, err := newModel(designText)
		if err != nil {
			return nil, err
		}
		exchange(model, state, load)
		return f(ctx, pool, model)
	})
}

// KeyPoints makes a WGDL model's encoded keys its job's result.
func KeyPoints(job int64, workers int, designText string, state int64) bool {
	return startLoaded(job, workers, designText, state, func(ctx context.Context, pool work.Pool, model *nn.Model[float32]) (blob, error) {
		points, err := wgdl.KeyPoints(ctx, pool, model)
		return blob{sectionOf(&points)}, err
	})
}

// KeyDistances fills out with the costs between a WGDL model's keys.
func KeyDistances(job int64, workers int, designText string, state, out int64) bool {
	return startLoaded(job, workers, designText, state, func(ctx context.Context, pool work.Pool, model *nn.Model[float32]) (blob, error) {
		return nil, wgdl.KeyDistances(ctx, pool, model, view[float32](out))
	})
}
