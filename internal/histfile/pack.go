package histfile

import "encoding/binary"

// packer writes a line as a compact record, or reads one back. One list of fields serves both directions.
type packer struct {
	record  []byte
	reading bool
}

// pack appends a line's record to a buffer. The record leaves out Seq and the file's name.
func pack(buffer []byte, l *Line) []byte {
	p := packer{record: buffer}
	p.fixedFields(l)
	for _, name := range l.names() {
		p.record = binary.AppendUvarint(p.record, uint64(len(*name)))
	}
	for _, name := range l.names() {
		p.record = append(p.record, *name...)
	}
	return p.record
}

// unpack is the reverse of pack. The line's names share one allocation.
func unpack(record []byte, l *Line) {
	p := packer{record: record, reading: true}
	p.fixedFields(l)
	names := l.names()
	var lengths [len(names)]int
	for i := range lengths {
		packNumber(&p, &lengths[i])
	}
	rest := string(p.record)
	for i, name := range names {
		*name = rest[:lengths[i]]
		rest = rest[lengths[i]:]
	}
}

func (l *Fields) names() [13]*string {
	return [...]*string{
		&l.Actor, &l.Intent, &l.Resource, &l.Key, &l.Target, &l.Peer, &l.Grant,
		&l.Stamp, &l.Basis, &l.Value, &l.Text, &l.Clock, &l.Release,
	}
}

func (p *packer) fixedFields(l *Line) {
	packNumber(p, &l.Line)
	packNumber(p, &l.FileIndex)
	packNumber(p, &l.At)
	packNumber(p, &l.Until)
	packNumber(p, &l.TTL)
	packNumber(p, &l.Uncertainty)
	packNumber(p, &l.Lag)
	packNumber(p, &l.Token)
	packNumber(p, &l.Version)
	packNumber(p, &l.Expected)
	packNumber(p, &l.Refusal)
	packNumber(p, &l.Kind)
	packNumber(p, &l.State)
	packNumber(p, &l.Outcome)
	packNumber(p, &l.Fault)
	packNumber(p, &l.Site)
	packNumber(p, &l.Flags)
	packNumber(p, &l.StampedBy)
	p.booleans(
		&l.Dated, &l.UntilDated, &l.HasUntil, &l.HasTTL, &l.HasUncertainty,
		&l.HasLag, &l.HasToken, &l.HasVersion, &l.HasOutcome,
	)
}

func packNumber[N ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint64](p *packer, n *N) {
	if !p.reading {
		p.record = binary.AppendUvarint(p.record, uint64(*n))
		return
	}
	value, size := binary.Uvarint(p.record)
	*n = N(value)
	p.record = p.record[size:]
}

func (p *packer) booleans(list ...*bool) {
	var bits uint64
	for i, set := range list {
		if *set {
			bits |= 1 << i
		}
	}
	packNumber(p, &bits)
	for i, set := range list {
		*set = bits&(1<<i) != 0
	}
}
