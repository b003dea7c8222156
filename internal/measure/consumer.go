package measure

import (
	"fmt"
	"hash/crc32"
)

// A Consumer stands for the code that uses a job's bytes. It lets a job's rivals
// be compared for their results, and then timed with the same code.
type Consumer struct {
	// Verify has it take a checksum of every byte. Without it, it reads one byte
	// of each page, so that using the bytes does not hide the cost of getting them.
	Verify bool

	Digest  Digest
	touched byte
	_       [64]byte // consumers on different cores share no cache line
}

// A Digest identifies the bytes that a Consumer has verified.
type Digest struct {
	Len int64
	CRC uint32
}

func (d Digest) String() string { return fmt.Sprintf("%d bytes with checksum %08x", d.Len, d.CRC) }

// Use consumes the next bytes of a result.
func (c *Consumer) Use(p []byte) {
	if c.Verify {
		c.Digest = Digest{c.Digest.Len + int64(len(p)), crc32.Update(c.Digest.CRC, crc32.IEEETable, p)}
	}
	for i := 0; i < len(p); i += 4096 {
		c.touched += p[i]
	}
}

// Write is Use for code that needs a sink.
func (c *Consumer) Write(p []byte) (int, error) {
	c.Use(p)
	return len(p), nil
}
