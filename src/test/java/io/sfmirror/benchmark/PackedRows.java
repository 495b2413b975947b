package io.sfmirror.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Rows as Bulk sends them, packed beforehand in small pieces. A page that begins and ends anywhere
 * is put together from those, so the server takes next to none of the measured CPU time. No value
 * needs escaping.
 */
final class PackedRows {
  private static final int PIECE_ROWS = 250;
  private static final byte[] GZIP_HEADER = {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 0, 0};
  private static final byte[] LAST_BLOCK = {3, 0};

  private record Piece(byte[] plain, byte[] packed) {
    /** Each ends at a byte's end and refers to no other, so that they can follow one another. */
    static Piece of(Stream<String[]> rows) {
      byte[] plain = rows.map(PackedRows::line).collect(joining()).getBytes(UTF_8);
      Deflater deflater = new Deflater(Deflater.BEST_SPEED, /* nowrap= */ true);
      deflater.setInput(plain);
      byte[] packed = new byte[plain.length + 1000];
      int length = deflater.deflate(packed, 0, packed.length, Deflater.SYNC_FLUSH);
      deflater.end();
      return new Piece(plain, Arrays.copyOf(packed, length));
    }
  }

  private final IntFunction<String[]> rowAt;
  private final int rows;
  private final Piece header;
  private final List<Piece> pieces;

  PackedRows(List<String> fields, int rows, IntFunction<String[]> rowAt) {
    this.rowAt = rowAt;
    this.rows = rows;
    this.header =
        Piece.of(Stream.<String[]>of(fields.stream().map(Rows::name).toArray(String[]::new)));
    this.pieces =
        IntStream.range(0, (rows + PIECE_ROWS - 1) / PIECE_ROWS)
            .parallel()
            .mapToObj(i -> render(i * PIECE_ROWS, Math.min(rows, (i + 1) * PIECE_ROWS)))
            .toList();
  }

  private static String line(String[] row) {
    return Stream.of(row)
        .map(value -> value == null ? "" : value)
        .collect(joining("\",\"", "\"", "\"\n"));
  }

  private Piece render(int from, int to) {
    return Piece.of(IntStream.range(from, to).mapToObj(rowAt));
  }

  long bytesPerRow() {
    return pieces.stream().mapToLong(piece -> piece.plain.length).sum() / rows;
  }

  long packedBytesPerRow() {
    return pieces.stream().mapToLong(piece -> piece.packed.length).sum() / rows;
  }

  /** The gzipped CSV of the rows at these positions. */
  byte[] page(int from, int to) {
    List<Piece> parts = new ArrayList<>(List.of(header));
    for (int at = from; at < to; at = (at / PIECE_ROWS + 1) * PIECE_ROWS) {
      int end = Math.min(rows, (at / PIECE_ROWS + 1) * PIECE_ROWS);
      boolean isWhole = at % PIECE_ROWS == 0 && end <= to;
      parts.add(isWhole ? pieces.get(at / PIECE_ROWS) : render(at, Math.min(to, end)));
    }

    int packedBytes = parts.stream().mapToInt(piece -> piece.packed.length).sum();
    ByteBuffer gzip =
        ByteBuffer.allocate(GZIP_HEADER.length + packedBytes + LAST_BLOCK.length + Long.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(GZIP_HEADER);
    CRC32 checksum = new CRC32();
    int plainBytes = 0;
    for (Piece piece : parts) {
      gzip.put(piece.packed);
      checksum.update(piece.plain);
      plainBytes += piece.plain.length;
    }
    return gzip.put(LAST_BLOCK).putInt((int) checksum.getValue()).putInt(plainBytes).array();
  }
}
