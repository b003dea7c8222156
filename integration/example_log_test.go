package integration_test

import (
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/poolio/poolio"
)

// newLog gathers slog's records for file, and notes in the log itself when some were lost.
func newLog(file io.Writer) (*slog.Logger, *poolio.BatchWriter) {
	batch := poolio.NewBatchWriter(file, 64<<10, 100*time.Millisecond)
	logger := slog.New(slog.NewJSONHandler(batch, nil))
	lost := 0 // in all, since a note may be lost too
	batch.OnError(func(err error, records int) {
		lost += records
		logger.Error("the log failed", "err", err, "lost", lost)
	})
	return logger, batch
}

// fatal is for slog, which has no Fatal. The standard log.Fatal would lose the records that wait.
func fatal(logger *slog.Logger, batch *poolio.BatchWriter, msg string) {
	logger.Error(msg)
	_ = batch.Close() // os.Exit runs no deferred call
	os.Exit(1)
}

// newZap gives zap the batch itself, whose Sync it calls at Fatal and Panic. A wrapper with only Write would hide that.
func newZap(batch *poolio.BatchWriter) *zap.Logger {
	encoder := zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig())
	return zap.New(zapcore.NewCore(encoder, batch, zap.InfoLevel)) // it needs no zapcore.Lock
}

// newZerolog does the same for zerolog, whose Fatal calls the batch's Close. Its Panic calls nothing.
func newZerolog(batch *poolio.BatchWriter) zerolog.Logger {
	return zerolog.New(batch).With().Timestamp().Logger()
}

func Example_log() {
	batch := poolio.NewBatchWriter(os.Stdout, 64<<10, 100*time.Millisecond)
	defer func() { _ = batch.Close() }()

	logger := zerolog.New(batch)
	logger.Info().Int("port", 8080).Msg("listening")
	// Output: {"level":"info","port":8080,"message":"listening"}
}
