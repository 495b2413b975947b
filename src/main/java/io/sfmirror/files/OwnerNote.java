package io.sfmirror.files;

import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an object's folder says of whom it belongs to.
 *
 * <p>A database at a new address has been moved or copied, and at first nothing tells which. So it
 * gets the folder, and a new ending for its id. If the former owner then comes back, with its old
 * id from its old address, both are in use. It takes the folder back, and the copy is refused from
 * then on.
 *
 * @param owner its id is null in the notes of earlier releases
 * @param former the owner before the last change of address
 * @param copies the ids that are refused
 */
public record OwnerNote(FolderOwner owner, @Nullable FolderOwner former, List<String> copies) {
  private static final String FORMER = "former ";
  private static final String COPY = "copy ";

  static OwnerNote parse(String note) {
    List<String> lines = note.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
    if (lines.size() < 3) {
      return new OwnerNote(new FolderOwner(String.join("", lines), null, ""), null, List.of());
    }
    String table = lines.get(0);
    return new OwnerNote(
        new FolderOwner(table, lines.get(1), lines.get(2)),
        valuesOf(FORMER, lines)
            .map(value -> value.split(" ", 2))
            .filter(parts -> parts.length == 2)
            .map(parts -> new FolderOwner(table, parts[0], parts[1]))
            .findFirst()
            .orElse(null),
        valuesOf(COPY, lines).toList());
  }

  private static Stream<String> valuesOf(String key, List<String> lines) {
    return lines.stream()
        .skip(3)
        .filter(line -> line.startsWith(key))
        .map(line -> line.substring(key.length()));
  }

  String text() {
    return Stream.of(
            Stream.of(owner.table(), owner.id(), owner.address()),
            Stream.ofNullable(former).map(known -> FORMER + known.id() + " " + known.address()),
            copies.stream().map(id -> COPY + id))
        .flatMap(lines -> lines)
        .collect(Collectors.joining("\n", "", "\n"));
  }

  /**
   * Whether the table may use the folder. A note without an id goes to the first that comes. A
   * backup from before its database got an id has none, and is known by its address.
   *
   * @param hasStoredFiles whether the table's checkpoint says that it has files there
   */
  public boolean admits(FolderOwner table, boolean hasStoredFiles) {
    if (!owner.table().equals(table.table())) {
      return false;
    }
    if (owner.id() == null) {
      return true;
    }
    return table.id() == null
        ? hasStoredFiles && owner.address().equals(table.address())
        : Objects.equals(owner.origin(), table.origin()) && !copies.contains(table.id());
  }

  /**
   * The note once a table that it admits has the folder. Its owner has the id that the database is
   * to keep.
   */
  static OwnerNote claimedBy(FolderOwner table, @Nullable OwnerNote note) {
    String id = note == null ? null : note.owner.id();
    if (note == null || id == null) {
      return new OwnerNote(
          table.id() == null ? table.withId(UUID.randomUUID().toString()) : table, null, List.of());
    }
    if (table.address().equals(note.owner.address())) {
      // A backup from before the last change of its id gets that id back.
      return note;
    }
    if (table.equals(note.former)) {
      return new OwnerNote(
          table, null, Stream.concat(note.copies.stream(), Stream.of(id)).toList());
    }
    return new OwnerNote(
        table.withId(note.owner.origin() + "/" + UUID.randomUUID()), note.owner, note.copies);
  }
}
