package io.sfmirror.salesforce.auth;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Login;
import io.sfmirror.config.TextFiles;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Wait;
import io.sfmirror.secret.Secret;
import io.sfmirror.text.Hashes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * Keeps a rotated refresh token. Salesforce revokes the grant when an old token is used again, so
 * processes take turns, and the file is known to be writable before a token is spent.
 *
 * <p>The first line is the token. The second names, by hash, the configured token that it descends
 * from, so that a newly configured one takes over.
 */
final class TokenFile implements AutoCloseable {
  private final Login.RefreshToken login;
  private final Path file;
  private final FileChannel lock;
  private final Path next;
  private boolean onlyCopy;

  private TokenFile(Login.RefreshToken login, Path file, FileChannel lock, Path next) {
    this.login = login;
    this.file = file;
    this.lock = lock;
    this.next = next;
  }

  static TokenFile lock(Login.RefreshToken login) {
    Path file = login.tokenFile();
    try {
      // Configs may share the file through links, which must stay links and share one lock.
      for (int links = 0; links < 8 && Files.isSymbolicLink(file); links++) {
        file = file.resolveSibling(Files.readSymbolicLink(file));
      }
      FileChannel lock =
          FileChannel.open(
              Path.of(file + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      try {
        Wait.during("another process to finish with " + file, lock::lock);
        // A temporary file is readable by its owner only.
        return new TokenFile(
            login,
            file,
            lock,
            Files.createTempFile(requireNonNull(file.getParent()), ".sfmirror", ".tmp"));
      } catch (IOException e) {
        lock.close();
        throw e;
      }
    } catch (IOException e) {
      throw unwritable(file, e);
    }
  }

  String current() {
    Secret configured = login.token();
    if (configured != null && !Files.exists(login.tokenFile())) {
      return configured.reveal();
    }
    List<String> lines = TextFiles.read(login.tokenFile(), "token file").strip().lines().toList();
    if (configured != null && (lines.size() < 2 || !lines.get(1).equals(origin()))) {
      return configured.reveal();
    }
    if (lines.isEmpty()) {
      throw Failure.usage(
          "The token file " + login.tokenFile() + " is empty.",
          "Put a refresh token in it, or set refreshToken.");
    }
    return lines.get(0).strip();
  }

  private String origin() {
    return login.token() == null ? "" : "from " + Hashes.hex(login.token().reveal());
  }

  void save(String token) {
    String text = token + "\n" + origin() + "\n";
    try {
      Files.writeString(next, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      onlyCopy = true;
      try {
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        // A file that is mounted into a container can be written, but not replaced.
        Files.writeString(
            file,
            text,
            StandardOpenOption.TRUNCATE_EXISTING,
            StandardOpenOption.WRITE,
            StandardOpenOption.SYNC);
      }
      onlyCopy = false;
    } catch (IOException e) {
      throw onlyCopy
          ? new Failure(
              Failure.Code.USAGE,
              "Cannot write " + file + " (" + TextFiles.reason(e) + ").",
              "The only valid refresh token is in " + next + ": move it there before the next run.",
              e)
          : unwritable(file, e);
    }
  }

  private static Failure unwritable(Path file, IOException cause) {
    return new Failure(
        Failure.Code.USAGE,
        "Cannot write "
            + file
            + ", where rotated refresh tokens are kept ("
            + TextFiles.reason(cause)
            + ").",
        "Set tokenFile to a path in a writable folder.",
        cause);
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      if (!onlyCopy) {
        Files.deleteIfExists(next);
      }
    }
  }
}
