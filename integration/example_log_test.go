package integration_test

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/poolio/poolio"
)

// batchLog gathers records for file. It goes on after a failed write, and tells alarm what was lost.
func batchLog(file, alarm io.Writer) *poolio.BatchWriter {
	batch := poolio.NewBatchWriter(file, 64<<10, 100*time.Millisecond)
	batch.OnError(func(err error, records int) {
		fmt.Fprintf(alarm, "log: %d records lost: %v\n", records, err)
	})
	return batch
}

func newSlog(batch *poolio.BatchWriter) (logger *slog.Logger, fatal func(msg string, args ...any)) {
	logger = slog.New(slog.NewJSONHandler(batch, nil))
	return logger, func(msg string, args ...any) {
		logger.Error(msg, args...)
		_ = batch.Close() // os.Exit runs no deferred call
		os.Exit(1)
	}
}

func newZap(batch *poolio.BatchWriter) *zap.Logger {
	encoder := zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig())
	return zap.New(zapcore.NewCore(encoder, batch, zap.InfoLevel)) // it needs no zapcore.Lock
}

func newZerolog(batch *poolio.BatchWriter) zerolog.Logger {
	return zerolog.New(batch).With().Timestamp().Logger()
}

func Example_log() {
	batch := batchLog(os.Stdout, os.Stderr)
	defer func() { _ = batch.Close() }()

	logger := zerolog.New(batch)
	logger.Info().Int("port", 8080).Msg("listening")
	// Output: {"level":"info","port":8080,"message":"listening"}
}
