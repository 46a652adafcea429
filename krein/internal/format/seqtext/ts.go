package seqtext

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Series is the contents of a file of time series.
type Series struct {
	Items  []linalg.Matrix // time × channels, with NaN where a value is missing
	Labels []string        // nil if there are none
}

var tsTag = regexp.MustCompile(`(?im)^\s*@(problemName|timeStamps|univariate|classLabel|targetLabel)[ \t]`)

// RecogniseTS reports whether text has a header line of the .ts format.
func RecogniseTS(head []byte) bool {
	for line := range bytes.Lines(head) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && !isTSComment(line) {
			return tsTag.Match(line) || line[0] == '@' && tsTag.Match(head)
		}
	}
	return false
}

func isTSComment(line []byte) bool { return line[0] == '#' || line[0] == '%' }

// ReadTS parses the format of sktime and aeon. Lines of metadata start with @ and end at @data. Then each line is a
// series: colons between its channels, commas between their values, and any label after the last colon.
func ReadTS(lines *input.Lines) (*Series, error) {
	p := tsParser{file: lines.File}
	err := eachLine(lines, func(line []byte) error {
		switch {
		case isTSComment(line):
			return nil
		case p.inData:
			return lines.Locate(p.addSeries(line))
		}
		return lines.Locate(p.addTag(strings.Fields(string(line))))
	})
	if err == nil && p.Items == nil {
		err = input.Errorf("the file has no series: they follow a line @data, one to a line")
	}
	return &p.Series, err
}

type tsParser struct {
	Series
	file *input.File

	inData, labelled, equalLength bool
	classes                       map[string]string // the declared spelling, by its lower case; nil for regression
	channels, length              int               // 0 until known
}

func (p *tsParser) addTag(fields []string) (err error) {
	tag, values := strings.ToLower(fields[0]), fields[1:]
	isTrue := len(values) > 0 && strings.EqualFold(values[0], "true")
	switch tag {
	case "@data":
		p.inData = true
	case "@timestamps":
		if isTrue {
			return input.Errorf("series with time stamps are not supported: " +
				"resample them at even steps, and save them with @timeStamps false")
		}
	case "@univariate":
		if isTrue {
			p.channels = 1
		}
	case "@dimension", "@dimensions":
		p.channels, err = tagCount(fields)
	case "@equallength":
		p.equalLength = isTrue
	case "@serieslength":
		p.length, err = tagCount(fields)
	case "@targetlabel":
		p.labelled = p.labelled || isTrue
	case "@classlabel":
		p.labelled = p.labelled || isTrue
		if isTrue && len(values) > 1 {
			p.declare(values[1:])
		}
	default:
		if tag[0] != '@' {
			return input.Errorf("%s is neither a comment nor a tag: put the line @data before the first series",
				input.Quote(fields[0]))
		}
	}
	return err
}

// declare notes the classes. Some writers change their case between the header and the series.
func (p *tsParser) declare(classes []string) {
	p.classes = map[string]string{}
	for _, class := range classes {
		p.classes[strings.ToLower(class)] = class
	}
	for _, class := range classes {
		p.classes[class] = class
	}
}

// tagCount returns the number after a tag. Writers put 0 or −1 for one that varies.
func tagCount(fields []string) (int, error) {
	count, err := strconv.Atoi(strings.Join(fields[1:], " "))
	if err != nil {
		return 0, input.Errorf("%s must be followed by a whole number", fields[0])
	}
	return max(count, 0), nil
}

func (p *tsParser) addSeries(line []byte) error {
	if p.labelled {
		colon := bytes.LastIndexByte(line, ':')
		if colon < 0 {
			return input.Errorf("the series has no label after a colon: complete the line if it was cut short")
		}
		if err := p.addLabel(input.Text(line[colon+1:])); err != nil {
			return err
		}
		line = line[:colon]
	}
	line = bytes.TrimSuffix(line, []byte(":"))
	channels := bytes.Count(line, []byte(":")) + 1
	if p.channels == 0 {
		p.channels = channels
	}
	if channels != p.channels {
		return input.Errorf("the series has %s but the file has %d: mend the line, or the header's "+
			"@dimensions or @classLabel", words.Plural(channels, "channel"), p.channels)
	}
	first, _, _ := bytes.Cut(line, []byte(":"))
	length := bytes.Count(first, []byte(",")) + 1
	if p.equalLength && p.length > 0 && length != p.length {
		return input.Errorf("the series has %s but @seriesLength is %d: mend the line, or write @equalLength false",
			words.Plural(length, "value"), p.length)
	}
	if err := p.file.Spend(limit.Floats(length, channels)); err != nil {
		return err
	}
	series := linalg.New(length, channels)
	for c, text := range bytes.Split(line, []byte(":")) {
		cells := bytes.Split(text, []byte(","))
		if len(cells) != length {
			return input.Errorf("channel %d has %s but channel 1 has %d: resample the channels to one length",
				c+1, words.Plural(len(cells), "value"), length)
		}
		if err := setChannel(series, c, cells); err != nil {
			return err
		}
	}
	return input.Append(p.file, &p.Items, series)
}

func (p *tsParser) addLabel(label string) error {
	if label == "" || label == "?" {
		return input.Errorf("the series has no label: give it one, or leave the line out with IgnoreLines")
	}
	if p.classes != nil {
		declared := cmp.Or(p.classes[label], p.classes[strings.ToLower(label)])
		if declared == "" {
			return input.Errorf("the label %s is not listed after @classLabel: correct one or the other",
				input.Quote(label))
		}
		label = declared
	}
	return input.Append(p.file, &p.Labels, label)
}

func setChannel(series linalg.Matrix, channel int, cells [][]byte) error {
	for t, cell := range cells {
		value, ok := valueOrGap(cell)
		if !ok {
			return input.Errorf("%s is not a finite number: correct it, or write ? for a missing value",
				input.Quote(string(cell)))
		}
		series.Set(t, channel, value)
	}
	return nil
}

// valueOrGap parses a number, or a mark of a missing value as NaN.
func valueOrGap(cell []byte) (float64, bool) {
	cell = bytes.TrimSpace(cell)
	if value, ok := input.Number(cell, '.'); ok {
		return value, true
	}
	return math.NaN(), slices.Contains([]string{"", "?", "nan", "na"}, strings.ToLower(string(cell)))
}
