package cache

import (
	"encoding/binary"
	"hash/crc32"
	"os"
)

// PutFloats stores numbers as little-endian float64, followed by the CRC-32 of those bytes.
func (s Store) PutFloats(key string, values []float64) error {
	file, err := binary.Append(make([]byte, 0, 8*len(values)+crc32.Size), binary.LittleEndian, values)
	if err != nil {
		return err
	}
	return s.Put(key, binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file)))
}

// Floats returns the count numbers that PutFloats stored. An entry that is damaged is not found.
func (s Store) Floats(key string, count int) (values []float64, found bool) {
	file, err := os.ReadFile(s.Path(key))
	if err != nil || len(file) != 8*count+crc32.Size {
		return nil, false
	}
	if crc32.ChecksumIEEE(file[:8*count]) != binary.LittleEndian.Uint32(file[8*count:]) {
		return nil, false
	}
	values = make([]float64, count)
	_, err = binary.Decode(file, binary.LittleEndian, values)
	s.Touch(key)
	return values, err == nil
}
