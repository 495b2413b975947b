package io.sfmirror.salesforce.http;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sfmirror.failure.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Holds a download. Its errors have a type of their own, so that Salesforce is not blamed for them.
 */
public final class TemporaryFile {
  /** The folder is full, read-only or missing. */
  public static final class Unwritable extends Failure {
    Unwritable(Path folder, IOException cause) {
      super(
          Code.USAGE,
          "The temporary folder " + folder + " cannot be written (" + cause + ").",
          "",
          cause);
    }
  }

  private final Path folder = Path.of(System.getProperty("java.io.tmpdir"));
  private final FileChannel file;

  TemporaryFile() {
    try {
      file =
          FileChannel.open(
              Files.createTempFile(folder, "sfmirror-", ".page"), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw new Unwritable(folder, e);
    }
  }

  void append(ByteBuffer bytes) throws ClosedByInterruptException {
    try {
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
    } catch (ClosedByInterruptException e) {
      throw e;
    } catch (IOException e) {
      throw new Unwritable(folder, e);
    }
  }

  /** Closing the channel deletes the file. */
  ReadableByteChannel fromStart() throws IOException {
    return file.position(0);
  }

  void close() throws IOException {
    file.close();
  }
}
