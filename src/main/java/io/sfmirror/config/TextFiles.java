package io.sfmirror.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.failure.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;

/** Reads small text files in the encodings that editors and shells save them in. */
public final class TextFiles {
  static final int LIMIT = 2 << 20;

  private TextFiles() {}

  /** The text, without a byte order mark and with LF for every line break. */
  public static String read(Path file, String what) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(LIMIT + 1);
    } catch (NoSuchFileException e) {
      throw Failure.usage(
          "The " + what + " " + file + " does not exist.", "Create it, or correct the path.");
    } catch (IOException e) {
      throw Failure.usage(
          "Cannot read the " + what + " " + file + " (" + reason(e) + ").",
          "Check the path and its permissions.");
    }
    if (bytes.length > LIMIT) {
      throw Failure.usage(
          "The " + what + " " + file + " is larger than the limit of 2 MiB.",
          "Check that it is the right file.");
    }
    return decode(file, bytes).replace("\uFEFF", "").replace("\r\n", "\n").replace('\r', '\n');
  }

  /** Why a file could not be used. Some exceptions' messages are only the path. */
  public static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    return failure instanceof NotDirectoryException
        ? "not a folder"
        : String.valueOf(failure.getMessage());
  }

  private static String decode(Path file, byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    Charset charset = charset(bytes);
    try {
      return charset.newDecoder().decode(buffer).toString();
    } catch (CharacterCodingException e) {
      // Guessing a legacy code page could silently alter a password or a filter.
      String before = new String(bytes, 0, buffer.position(), charset);
      long line = before.chars().filter(c -> c == '\n').count() + 1;
      throw Failure.usage(
          file + ":" + line + ": this is not UTF-8 or UTF-16 text.", "Save the file as UTF-8.");
    }
  }

  /**
   * Without a byte order mark, UTF-16 shows by the zero byte in its first letter. This is done by
   * hand, as SnakeYAML and Commons IO look only for the mark, and Jackson's detector is internal.
   */
  private static Charset charset(byte[] bytes) {
    if (bytes.length < 2) {
      return UTF_8;
    }
    if ((bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE) || (bytes[0] != 0 && bytes[1] == 0)) {
      return StandardCharsets.UTF_16LE;
    }
    if ((bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF) || (bytes[0] == 0 && bytes[1] != 0)) {
      return StandardCharsets.UTF_16BE;
    }
    return UTF_8;
  }
}
