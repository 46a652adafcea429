package krein

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"

	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
	"github.com/kreinlab/kreinlab/krein/internal/store/modelfile"
)

// CachedRun is recipe.Run(ctx, data), kept on disk as [Cached] keeps a fit. The recipe comes from [CrossValidate],
// [LearningCurve] or [PermutationImportance]. One that holds a function, learner or model of your own is run each time.
func CachedRun[R any](
	ctx context.Context, recipe interface {
		Run(context.Context, *Data) (*R, error)
	}, data *Data,
) (*R, error) {
	parts := []any{jobs.MemoryLimit(ctx), recipe} // a search inside it may depend on the limit
	cacheable := true
	if holder, ok := recipe.(interface{ fittedModel() Model }); ok {
		file, err := encodeFile(holder.fittedModel())
		parts, cacheable = append(parts, string(file)), err == nil
	}
	entry, err := openCacheEntry(ctx, recipe, data, parts...)
	if err != nil {
		return nil, err
	}
	result := new(R)
	if _, ok := any(result).(storedResult); !ok || !cacheable || entry.key == "" {
		return recipe.Run(ctx, data)
	}
	if decodeResult(entry.path(), any(result).(storedResult)) == nil {
		entry.touch()
		return result, nil
	}
	result, err = recipe.Run(ctx, data)
	if err == nil {
		entry.put(encodeResult(any(result).(storedResult)))
	}
	return result, err
}

// storedResult is a result that the cache can hold. It gives pointers to its metric and to the rest of it.
type storedResult interface {
	stored() (metric *Metric, rest any)
}

// A result is written by gob, which keeps any text. Only this build of the library ever reads it.
func encodeResult(result storedResult) ([]byte, error) {
	var raw bytes.Buffer
	metric, rest := result.stored()
	encoder := gob.NewEncoder(&raw)
	if err := cmp.Or(encoder.Encode(metric.String()), encoder.Encode(rest)); err != nil {
		return nil, err
	}
	text, err := json.Marshal(raw.Bytes())
	if err != nil {
		return nil, err
	}
	return modelfile.Encode(modelfile.Body{Kind: "cached result", Model: text}, modelfile.Version)
}

func decodeResult(path string, result storedResult) error {
	body, err := modelfile.Read(path)
	if err != nil {
		return err
	}
	var raw []byte
	if err := json.Unmarshal(body.Model, &raw); err != nil {
		return err
	}
	var name string
	metric, rest := result.stored()
	decoder := gob.NewDecoder(bytes.NewReader(raw))
	err = cmp.Or(decoder.Decode(&name), decoder.Decode(rest))
	*metric = metricNamed(name)
	return err
}
