package dataset

import "fmt"

// ImageShape is the channels, height and width of the image in each row. The zero value says that it is unknown, or
// that the rows are not images.
type ImageShape [3]int

// Known reports whether s is not the zero value.
func (s ImageShape) Known() bool { return s != ImageShape{} }

// Conflicts reports whether both shapes are known, and differ.
func (s ImageShape) Conflicts(other ImageShape) bool { return s.Known() && other.Known() && s != other }

// Check returns an error if data holds images of another shape, which a model of s would misread.
func (s ImageShape) Check(data *Set) error {
	if !s.Conflicts(data.Image) {
		return nil
	}
	return fmt.Errorf("the images are %v (channels × height × width) but the model takes %v: "+
		"read them with Channels(%d) and Resize(%d, %d)", data.Image, s, s[0], s[1], s[2])
}

func (s ImageShape) String() string { return fmt.Sprintf("%d × %d × %d", s[0], s[1], s[2]) }
