package tabular

import (
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// chooseTags finds the columns of ids and of groups, which may be the same.
func (r *reader) chooseTags(index directory) (err error) {
	if r.ID != "" && (!r.IDIsOptional || index.matches(r.ID) != nil) {
		r.id, err = r.claim(index, "ID", r.ID)
		if err != nil {
			return err
		}
		r.id.role, r.table.IDName = tag, r.id.name
		r.note("the ids are column %s", input.Quote(r.id.name))
	}
	switch {
	case r.Group == "":
		return nil
	case r.id != nil && dataset.NameKey(r.Group) == dataset.NameKey(r.ID):
		r.group = r.id
	default:
		r.group, err = r.claim(index, "Groups", r.Group)
		if err != nil {
			return err
		}
	}
	r.group.role = tag
	r.note("the groups are column %s", input.Quote(r.group.name))
	return nil
}

// addTag stores an id as it is written, or a group. Only an empty group is missing.
func (r *reader) addTag(c *column, cell []byte) (present bool, err error) {
	if c == r.id {
		err = r.keepText(&r.table.IDs, string(input.ToUTF8(cell)))
	}
	if c != r.group || err != nil {
		return true, err
	}
	group, err := r.text(cell)
	if err != nil {
		return true, err
	}
	return group != "", r.keepText(&r.table.Groups, group)
}
