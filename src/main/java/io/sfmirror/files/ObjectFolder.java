package io.sfmirror.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.config.S3Config;
import io.sfmirror.config.StoreLocation;
import io.sfmirror.config.TextFiles;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.files.FileField.Body;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.store.FileStore;
import io.sfmirror.store.S3Store;
import io.sfmirror.text.Hashes;
import io.sfmirror.text.Plural;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * One object's folder in the place that {@code blobs} names. A file is downloaded into a folder of
 * partial files, and gets its name only once it is whole and checked.
 *
 * <p>A fault of the store is thrown as a {@link Failure}, so that it is not taken for one of the
 * download.
 */
final class ObjectFolder {
  private static final int BUFFER = 1 << 16;
  private static final int FILES_PER_BATCH = 2000;
  // How many digits of its SHA-256 tell a file from the same record's earlier ones.
  private static final int SUFFIX_LENGTH = 16;
  // Twice the 10 GB that Salesforce allows. It keeps a reply that never ends from filling the disk.
  private static final long LARGEST_FILE = 20L << 30;

  /**
   * A file that has been downloaded and checked.
   *
   * @param revision that of the {@link Body} which it holds
   */
  public record StoredFile(String path, String revision, String sha256, long bytes) {
    /** For when another file of the record has the usual path, and has to stay. */
    StoredFile besideEarlierFile() {
      return new StoredFile(
          path + "." + sha256.substring(0, SUFFIX_LENGTH), revision, sha256, bytes);
    }
  }

  /** A file in the folder, and the record that it belongs to. */
  record Found(String id, String path) {}

  private final FileStore store;
  private final String object;
  private final String partialFolder;
  private final String ownerNote;

  /** A download that does not match its row. */
  static final class Mismatch extends Failure {
    Mismatch(String what) {
      super(
          Code.FILES_FAILED,
          "The download has " + what + ".",
          "If the file was replaced meanwhile, the next sync gets it.");
    }
  }

  private interface StoreCall<T> {
    T run() throws IOException;
  }

  private interface StoreAction {
    void run() throws IOException;
  }

  ObjectFolder(StoreLocation blobs, String object) {
    this.store = FileStore.at(blobs);
    this.object = object;
    this.partialFolder = object + "/.partial";
    this.ownerNote = object + "/.table";
  }

  /** {@code location} is the directory or URL in which a checkpoint says that files were stored. */
  static ObjectFolder storedAt(String location, S3Config s3, String object) {
    return new ObjectFolder(new StoreLocation(location, s3), object);
  }

  /** Its path or URL. */
  String name() {
    return store.fullName(object);
  }

  boolean exists() {
    return ask(() -> store.hasFolder(object));
  }

  /** False for a folder that is missing, or that someone has created empty. */
  boolean isClaimed() {
    return ask(() -> store.size(ownerNote).isPresent());
  }

  /** Empty if no table has its files in the folder. */
  Optional<OwnerNote> note() {
    return isClaimed()
        ? Optional.of(ask(this::readNote)).filter(note -> !note.owner().table().isEmpty())
        : Optional.empty();
  }

  private OwnerNote readNote() throws IOException {
    try (InputStream note = store.open(ownerNote)) {
      return OwnerNote.parse(new String(note.readAllBytes(), UTF_8));
    }
  }

  /** For a table that has stored files there: whether another has taken the folder since. */
  boolean isAnothers(ObjectTable table) {
    return note()
        .filter(note -> !note.admits(FolderOwner.of(table), /* hasStoredFiles= */ true))
        .isPresent();
  }

  /** Whether its note alone shows it to be this table's. */
  boolean belongsTo(ObjectTable table) {
    return note()
        .filter(note -> note.admits(FolderOwner.of(table), /* hasStoredFiles= */ false))
        .isPresent();
  }

  /**
   * Relative to {@code blobs}, and with slashes on every system. Consecutive Ids differ only at
   * their ends, so a hash spreads them over 65,536 folders.
   */
  static String pathOf(String object, String id, String field) {
    String hash = Hashes.hex(Ids.require(object, id));
    return String.join("/", object, hash.substring(0, 2), hash.substring(2, 4), id + "." + field);
  }

  String pathOf(String id, String field) {
    return pathOf(object, id, field);
  }

  /**
   * Whether it is the usual path of the record's file, or one from {@link
   * StoredFile#besideEarlierFile}.
   */
  private boolean isPathOf(String id, String field, String path) {
    return path.matches(Pattern.quote(pathOf(id, field)) + "(\\.[0-9a-f]{" + SUFFIX_LENGTH + "})?");
  }

  private String partialOf(String id, String field) {
    return partialFolder + "/" + Ids.require(object, id) + "." + field;
  }

  /**
   * Throws if the folder is another table's, as each would remove files that the other points to,
   * or if it cannot be written. It changes nothing. {@code hasStoredFiles} is as for {@link
   * OwnerNote#admits}.
   */
  void requireUsableBy(FolderOwner table, boolean hasStoredFiles) {
    requireWritable(() -> store.requireWritable(object));
    OwnerNote note = note().orElse(null);
    if (note != null && !note.admits(table, hasStoredFiles)) {
      FolderOwner owner = note.owner();
      throw new Failure(
          Code.FILES_FAILED,
          "%s has the files of %s%s, and cannot also have those of %s."
              .formatted(
                  name(),
                  owner.table(),
                  owner.table().equals(table.table()) ? " in another database" : "",
                  table.table()),
          "Set 'blobs' to another directory. If that table is no longer used, delete "
              + store.fullName(ownerNote)
              + ".");
    }
  }

  /** Throws unless a file can be stored here. It leaves nothing behind. */
  void tryStoring() {
    requireWritable(() -> store.tryWriting(object));
  }

  private void requireWritable(StoreAction test) {
    try {
      test.run();
    } catch (IOException e) {
      throw new Failure(
          Code.FILES_FAILED,
          "Files cannot be stored in %s, as %s.".formatted(name(), e.getMessage()),
          "Correct 'blobs', or the permissions.",
          e);
    }
  }

  /** Creates the folder, and notes in it whose it is. */
  void claim(OwnerNote wanted) {
    change(() -> store.createFolder(partialFolder));
    if (!note().equals(Optional.of(wanted))) {
      // Written aside first, as half a note would free the folder or lock its owner out.
      String draft = partialFolder + "/.table";
      change(() -> store.write(draft, note -> Files.writeString(note, wanted.text())));
      change(() -> store.move(Map.of(draft, ownerNote)));
    }
  }

  /**
   * Hands over the files of the field, some at a time. Files that sfmirror has not named are passed
   * over.
   */
  void forEachFile(String field, Consumer<List<Found>> action) {
    List<Found> batch = new ArrayList<>();
    for (String folder : ask(() -> store.list(object))) {
      if (folder.matches("[0-9a-f]{2}")) {
        for (String path : ask(() -> store.listAll(object + "/" + folder))) {
          String id = path.replaceFirst("^.*/([^/.]*)\\.[^/]*$", "$1");
          if (Ids.usable(id) && isPathOf(id, field, path)) {
            batch.add(new Found(id, path));
          }
        }
      }
      if (batch.size() >= FILES_PER_BATCH) {
        Batches.of(batch, FILES_PER_BATCH).forEach(action);
        batch.clear();
      }
    }
    Batches.of(batch, FILES_PER_BATCH).forEach(action);
  }

  /**
   * The paths of the files that are in the record's subfolder. Other records' may be among them.
   */
  private List<String> filesNear(String id) {
    String path = pathOf(id, "");
    String folder = path.substring(0, path.lastIndexOf('/'));
    return ask(() -> store.list(folder)).stream().map(name -> folder + "/" + name).toList();
  }

  /** Removes the record's files, whatever fields they are of. */
  void removeAllOf(String id) {
    filesNear(id).stream().filter(path -> path.startsWith(pathOf(id, ""))).forEach(this::delete);
  }

  /** Removes the field's files, whether or not the database knows of them. */
  void removeField(String field) {
    forEachFile(
        field,
        files ->
            files.forEach(
                file -> {
                  discardPartial(file.id(), field);
                  delete(file.path());
                }));
  }

  /** Removes what a run that died has left half downloaded. */
  void removePartialFiles() {
    for (String name : ask(() -> store.list(partialFolder))) {
      change(() -> store.delete(partialFolder + "/" + name));
    }
  }

  /**
   * Writes a download to its partial file, and checks it.
   *
   * @throws IOException if the download breaks off
   * @throws Mismatch if it is not the body that was expected
   */
  StoredFile receive(
      String id, String field, Body expected, InputStream download, Runnable onProgress)
      throws IOException {
    AtomicReference<StoredFile> received = new AtomicReference<>();
    FileStore.Contents contents =
        local -> {
          try (OutputStream file = Files.newOutputStream(local)) {
            received.set(copy(download, file, pathOf(id, field), expected, onProgress));
          }
        };
    try {
      change(() -> store.write(partialOf(id, field), contents));
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    return requireNonNull(received.get());
  }

  private static StoredFile copy(
      InputStream download, OutputStream file, String path, Body expected, Runnable onProgress)
      throws IOException {
    MessageDigest sha256 = Hashes.digest("SHA-256");
    MessageDigest md5 = Hashes.digest("MD5");
    // ContentSize cannot hold 2 GB, and what it shows then is not documented. So where there is a
    // checksum, that decides.
    Long size = expected.md5() == null ? expected.bytes() : null;
    long bytes = 0;
    byte[] buffer = new byte[BUFFER];
    for (int length = read(download, buffer); length >= 0; length = read(download, buffer)) {
      bytes += length;
      if (bytes > requireNonNullElse(size, LARGEST_FILE)) {
        throw new Mismatch(
            size == null
                ? "more bytes than any file in Salesforce"
                : "more than the " + Plural.of(size, "byte") + " that its row says");
      }
      sha256.update(buffer, 0, length);
      md5.update(buffer, 0, length);
      file.write(buffer, 0, length);
      onProgress.run();
    }
    if (size != null && bytes != size) {
      throw new Mismatch(Plural.of(bytes, "byte") + ", and its row says " + size);
    }
    if (expected.md5() != null && !expected.md5().equalsIgnoreCase(hex(md5))) {
      throw new Mismatch("another checksum than its row");
    }
    return new StoredFile(path, expected.revision(), hex(sha256), bytes);
  }

  /** The download's fault is thrown unchecked, so that it does not pass for one of the store. */
  private static int read(InputStream download, byte[] buffer) {
    try {
      return download.read(buffer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Gives each received file its name in one step, in place of any earlier one. On return, the
   * names outlast a power cut.
   */
  void publish(Map<String, StoredFile> byId, String field) {
    Map<String, String> paths =
        byId.entrySet().stream()
            .collect(
                toMap(file -> partialOf(file.getKey(), field), file -> file.getValue().path()));
    change(() -> store.move(paths));
  }

  void discardPartial(String id, String field) {
    change(() -> store.delete(partialOf(id, field)));
  }

  /** Removes the record's files of this field, apart from those with these paths. */
  void removeExcept(String id, String field, Set<String> kept) {
    filesNear(id).stream()
        .filter(path -> isPathOf(id, field, path) && !kept.contains(path))
        .forEach(this::delete);
  }

  void delete(String path) {
    change(() -> store.delete(path));
  }

  /** Gives a file of the other folder the same path in this one. False if it has none. */
  boolean copyFrom(ObjectFolder other, String path) {
    if (!other.has(path)) {
      return false;
    }
    String draft = partialFolder + "/copy";
    change(
        () ->
            store.write(
                draft,
                local -> {
                  try (InputStream contents = other.store.open(path)) {
                    Files.copy(contents, local, StandardCopyOption.REPLACE_EXISTING);
                  }
                }));
    change(() -> store.move(Map.of(draft, path)));
    return true;
  }

  boolean has(String path) {
    return ask(() -> store.size(path)).isPresent();
  }

  /** Gives the folder up, once its files are gone. Whatever else someone has put there stays. */
  void release() {
    removePartialFiles();
    delete(ownerNote);
    change(() -> store.deleteEmptyFolders(object));
  }

  /**
   * Whether the file is there and has its size. With {@code deep}, it is also read and must have
   * its SHA-256.
   */
  boolean has(StoredFile stored, boolean deep) {
    String path = stored.path();
    return ask(
        () ->
            store.size(path).equals(OptionalLong.of(stored.bytes()))
                && (!deep || sha256Of(path).equals(stored.sha256())));
  }

  private String sha256Of(String path) throws IOException {
    try (DigestInputStream in = new DigestInputStream(store.open(path), Hashes.digest("SHA-256"))) {
      in.transferTo(OutputStream.nullOutputStream());
      return hex(in.getMessageDigest());
    }
  }

  private static String hex(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest());
  }

  private void change(StoreAction action) {
    ask(
        () -> {
          action.run();
          return true;
        });
  }

  private <T> T ask(StoreCall<T> call) {
    try {
      return call.run();
    } catch (IOException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw Cancellation.ofThisThread();
      }
      throw new Failure(
          Code.FILES_FAILED,
          "The files in %s cannot be read or written (%s).".formatted(name(), TextFiles.reason(e)),
          "Check the free space and the permissions, and for a bucket the keys under 's3'. The next"
              + " sync goes on.",
          e);
    }
  }

  /** How to begin again without the files, as part of a remedy. */
  String howToStartEmpty() {
    return store instanceof S3Store ? "put any file into it" : "create it empty";
  }
}
