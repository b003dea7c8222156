package jsontext

import (
	"encoding/binary"
	"time"
)

const (
	day = 24 * 60 * 60

	// The first second of the year 0 and of the year 10000, in Unix time.
	firstSecond, endSecond = -62_167_219_200, 253_402_300_800
)

// Time writes t in quotes, in the form of RFC 3339, and returns its length. It returns 0 if the
// year or the zone is out of that form's range.
func Time(out *Room, t time.Time) int {
	_, offset := t.Zone()
	local := t.Unix() + int64(offset)
	if local < firstSecond || local >= endSecond || offset <= -day || offset >= day {
		return 0
	}
	seconds := uint64(local - firstSecond)
	clock := seconds % day
	date, hms := digits(civil(seconds/day)), digits(clock/3600*10000+clock/60%60*100+clock%60)>>16

	out[0] = '"'
	binary.LittleEndian.PutUint64(out[1:], date&0xffffffff|'-'<<32|date>>32&0xffff<<40|'-'<<56)
	binary.LittleEndian.PutUint32(out[9:], uint32(date>>48)|'T'<<16)
	binary.LittleEndian.PutUint64(out[12:], hms&0xffff|':'<<16|hms>>16&0xffff<<24|':'<<40|hms>>32<<48)
	n := 20
	if nanos := uint64(t.Nanosecond()); nanos%10 == 0 {
		n += fraction(out[20:], digits(nanos/10))
	} else {
		out[20], out[29] = '.', '0'+byte(nanos%10)
		binary.LittleEndian.PutUint64(out[21:], digits(nanos/10))
		n = 30
	}
	if offset == 0 {
		out[n], out[n+1] = 'Z', '"'
		return n + 2
	}
	sign, minutes := uint64('+'), offset/60
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	zone := uint64(quads[minutes/60*100+minutes%60])
	binary.LittleEndian.PutUint64(out[n:], sign|zone&0xffff<<8|':'<<24|zone>>16<<32|'"'<<48)
	return n + 7
}

// fraction writes a point and eight digits without their trailing zeros, or nothing if all are zero.
func fraction(dst []byte, d uint64) int {
	if d == zeros {
		return 0
	}
	dst[0] = '.'
	binary.LittleEndian.PutUint64(dst[1:], d)
	return 1 + significant(d)
}

// civil returns the date some days after the first of January of the year 0, as the number yyyymmdd.
// It counts years from March, so that a leap day is the last of its year, its four years and its era.
func civil(days uint64) uint64 {
	const era, fourYears, toMarch = 146_097, 1461, 60 // days
	n := 4*(days+era-toMarch) + 3
	century, n := n/era, n%era|3
	year, ofYear := 100*century+n/fourYears-400, n%fourYears/4
	month := (5*ofYear + 2) / 153 // five months are 153 days
	ofMonth := ofYear - (153*month+2)/5
	if month >= 10 {
		year, month = year+1, month-12
	}
	return year*10000 + (month+3)*100 + ofMonth + 1
}
