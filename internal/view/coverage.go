package view

// Any stands for every name or selector in a Coverage, but not for a list of all objects.
const Any = "*"

// Coverage is the part of one kind in one namespace that was read. Its zero value is the usual list.
// Saved dumps hold it.
type Coverage struct {
	Name     string `json:"name,omitempty"`
	Labels   string `json:"labels,omitempty"`
	About    About  `json:"about,omitzero"`
	Thorough bool   `json:"thorough,omitempty"`
	// Picked is set for all the pods of a namespace, because a dump holds only those that were picked from them.
	Picked bool `json:"picked,omitempty"`
}

// Coverage returns what the query reads.
func (q Query) Coverage() Coverage {
	return Coverage{q.Name, q.Labels, q.About, q.Thorough, q.Kind == PodKind && q.Name == "" && q.Labels == ""}
}

// includes reports whether every object that other selects was read.
func (c Coverage) includes(other Coverage) bool {
	covers := func(read, asked string) bool { return read == "" || read == asked || (read == Any && asked != "") }
	return covers(c.Name, other.Name) && covers(c.Labels, other.Labels) &&
		covers(c.About.Kind, other.About.Kind) && covers(c.About.Name, other.About.Name) &&
		(c.Thorough || !other.Thorough) && (other.Picked || !c.Picked)
}
