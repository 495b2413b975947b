package io.sfmirror.salesforce.auth;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.config.Login;
import io.sfmirror.config.TextFiles;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Wait;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.secret.Secret;
import io.sfmirror.text.Hashes;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a rotated refresh token, and the session that it gave. Salesforce revokes the grant when an
 * old token is used again, so processes take turns, and the file is known to be writable before a
 * token is spent.
 *
 * <p>The first line is the token. The second has a hash of the configured token from which the
 * rotation began; if the config has another token now, that one is used instead. A last line, which
 * starts with "session ", has the token endpoint's last grant. With a configured token that never
 * rotates, the file has only that line.
 */
final class TokenFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TokenFile.class);
  private static final String SESSION = "session ";
  private static final List<String> GRANT_FIELDS =
      List.of("issued_at", "instance_url", "id", "access_token");

  private final Login.RefreshToken login;
  private final URI url;
  private final Path file;
  private final FileChannel lock;
  private final Path next;
  // Whether the temporary file holds the only valid token, and so must not be deleted.
  private boolean onlyCopy;

  private TokenFile(Login.RefreshToken login, URI url, Path file, FileChannel lock, Path next) {
    this.url = url;
    this.login = login;
    this.file = file;
    this.lock = lock;
    this.next = next;
  }

  static TokenFile lock(Login.RefreshToken login, URI url) {
    Path file = login.tokenFile();
    try {
      // Configs may share the file through links, which must stay links and share one lock.
      for (int links = 0; links < 8 && Files.isSymbolicLink(file); links++) {
        file = file.resolveSibling(Files.readSymbolicLink(file));
      }
      FileChannel lock = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE);
      try {
        Wait.during("another process to finish with " + file, lock::lock);
        // A temporary file is readable by its owner only.
        Path next = Files.createTempFile(requireNonNull(file.getParent()), ".sfmirror", ".tmp");
        return new TokenFile(login, url, file, lock, next);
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
    List<String> lines = tokenLines();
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

  private List<String> lines() {
    return login.token() != null && !Files.exists(login.tokenFile())
        ? List.of()
        : TextFiles.read(login.tokenFile(), "token file").strip().lines().toList();
  }

  private List<String> tokenLines() {
    return lines().stream().filter(line -> !line.startsWith(SESSION)).toList();
  }

  /**
   * Empty if there is none, its time is not known, or it was granted to another token, app or
   * address.
   */
  Optional<JsonNode> savedGrant() {
    String start = startOfSessionLine(current());
    return lines().stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()).strip().split(" ", -1))
        .filter(words -> words.length == GRANT_FIELDS.size())
        .findFirst()
        .map(
            words -> {
              ObjectNode grant = Json.MAPPER.createObjectNode();
              GRANT_FIELDS.forEach(field -> grant.put(field, words[GRANT_FIELDS.indexOf(field)]));
              return grant;
            });
  }

  private String startOfSessionLine(String token) {
    return SESSION + Hashes.hex(url + " " + login.clientId() + " " + token) + " ";
  }

  private String sessionLine(String token, JsonNode grant) {
    return GRANT_FIELDS.stream()
        .map(field -> grant.path(field).asText("-"))
        .collect(joining(" ", startOfSessionLine(token), "\n"));
  }

  private String origin() {
    return login.token() == null ? "" : "from " + Hashes.hex(login.token().reveal());
  }

  /** For a token that has rotated. */
  void save(String token, JsonNode grant) {
    try {
      Files.writeString(
          next, token + "\n" + origin() + "\n" + sessionLine(token, grant), WRITE, SYNC);
      onlyCopy = true;
      replaceFile();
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

  /**
   * For a token that stays valid. Its file is left alone if it is read-only or cannot be replaced
   * in one step, as sharing a session is not worth the risk of losing the token.
   */
  void saveGrant(JsonNode grant) {
    if (Files.exists(file) && !Files.isWritable(file)) {
      return;
    }
    String tokenLines = tokenLines().stream().map(line -> line + "\n").collect(joining());
    try {
      Files.writeString(next, tokenLines + sessionLine(current(), grant), WRITE, SYNC);
      Files.move(next, file, ATOMIC_MOVE);
    } catch (IOException e) {
      LOG.debug("The session cannot be shared through {}", file, e);
    }
  }

  private void replaceFile() throws IOException {
    try {
      Files.move(next, file, ATOMIC_MOVE);
    } catch (IOException e) {
      // A file that is mounted into a container can be written, but not replaced.
      Files.write(file, Files.readAllBytes(next), TRUNCATE_EXISTING, WRITE, SYNC);
    }
  }

  private static Failure unwritable(Path file, IOException cause) {
    return new Failure(
        Failure.Code.USAGE,
        "Cannot write %s, where rotated refresh tokens are kept (%s)."
            .formatted(file, TextFiles.reason(cause)),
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
