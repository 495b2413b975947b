package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.FileObjects;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.simulator.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An org with files, and a user's view of their copies. */
public final class FilesOnDisk {
  public final FileObjects org;
  public final String account = RecordIds.make("001", 0);
  public final Path directory;
  private final Scenario s;

  public FilesOnDisk(Scenario s) {
    this.s = s;
    org = new FileObjects(s.org);
    directory = s.folder.resolve("my files");
    s.defaults.put("blobs", "my files");
    s.top.put("objects", "[ContentVersion]");
  }

  /** Returns the Ids of the versions, whose texts are "File 0" and so on. */
  public List<String> upload(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> org.upload("../../name " + i, FileBody.of("File " + i)))
        .toList();
  }

  /** The same, with the table created and the first sync still to come. */
  public List<String> uploadAndInit(int count) {
    List<String> ids = upload(count);
    s.init();
    s.passHours(1);
    return ids;
  }

  public String pathOf(String id) {
    return id.startsWith("068")
        ? s.db.value("sf_contentversion", "versiondata", id)
        : s.db.value("sf_attachment", "body", id);
  }

  public String textOf(String id) {
    try {
      return Files.readString(directory.resolve(pathOf(id)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Relative to the directory, partial ones included. */
  public List<String> all() {
    try (Stream<Path> files = Files.walk(directory)) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> !file.endsWith(".table"))
          .map(file -> directory.relativize(file).toString())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The contents of all files. */
  public List<String> texts() {
    List<String> texts = new ArrayList<>();
    for (String path : all()) {
      try {
        texts.add(Files.readString(directory.resolve(path)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return texts;
  }

  /** Every path in the column leads to a file with the SHA-256 beside it. Returns those paths. */
  public List<String> assertWhole(String table, String column) {
    List<List<String>> rows =
        s.db.rows(
            "SELECT [%s], [%s_sha256] FROM {%s} WHERE [%s] IS NOT NULL"
                .formatted(column, column, table, column));
    for (List<String> row : rows) {
      assertThat(directory.resolve(row.get(0))).hasDigest("SHA-256", row.get(1));
    }
    return rows.stream().map(row -> row.get(0)).toList();
  }

  /** The directory has just the files that the rows of ContentVersion point to, and that many. */
  public void assertHas(int count) {
    assertThat(all())
        .hasSize(count)
        .containsExactlyInAnyOrderElementsOf(assertWhole("sf_contentversion", "versiondata"));
  }

  /** The Ids whose bodies the last command asked for. */
  public List<String> downloaded() {
    return s.sent("rest.body").stream()
        .map(request -> request.uri().getPath().split("/")[6])
        .toList();
  }

  public static Predicate<Request> bodyOf(String id) {
    return request ->
        request.operation().equals("rest.body") && request.uri().getPath().contains(id);
  }

  public static long count(Result result, String name) {
    assertThat(result.first().path("files").path(name).isNumber())
        .as("files.%s in %s", name, result)
        .isTrue();
    return result.first().path("files").path(name).asLong();
  }
}
