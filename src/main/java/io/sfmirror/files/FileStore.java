package io.sfmirror.files;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.TextFiles;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.rows.Ids;
import io.sfmirror.text.Hashes;
import io.sfmirror.text.Plural;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/**
 * One object's folder in the directory of files. A file is downloaded into a folder of partial
 * files, and gets its name only once it is whole and checked.
 *
 * <p>A fault of the disk is thrown as a {@link Failure}, so that it is not taken for one of the
 * download.
 */
public final class FileStore {
  private static final String PARTIAL = ".partial";
  private static final String OWNER = ".table";
  private static final int BUFFER = 1 << 16;

  private final Path directory;
  private final String object;

  /** A download that does not match its row. */
  public static final class Mismatch extends Failure {
    Mismatch(String what) {
      super(
          Code.FILES_FAILED,
          "The download has " + what + ".",
          "If the file was replaced meanwhile, the next sync gets it.");
    }
  }

  private interface DiskWork<T> {
    T run() throws IOException;
  }

  public FileStore(Path directory, String object) {
    this.directory = directory;
    this.object = object;
  }

  public Path folder() {
    return directory.resolve(object);
  }

  public boolean exists() {
    return Files.isDirectory(folder());
  }

  /** False for a folder that is missing, or that someone has created empty. */
  public boolean isClaimed() {
    return Files.exists(folder().resolve(OWNER));
  }

  /** The table whose files are in the folder; empty if there is none. */
  public String owner() {
    return isClaimed() ? onDisk(() -> Files.readString(folder().resolve(OWNER)).strip()) : "";
  }

  /**
   * Relative to the directory, and with slashes on every system. Consecutive Ids differ only at
   * their ends, so a hash spreads them over 65,536 folders.
   */
  public String pathOf(String id, String field) {
    String hash = Hashes.hex(Ids.require(object, id));
    return String.join("/", object, hash.substring(0, 2), hash.substring(2, 4), id + "." + field);
  }

  private Path fileOf(String id, String field) {
    return directory.resolve(pathOf(id, field));
  }

  private Path partialOf(String id, String field) {
    return folder().resolve(PARTIAL).resolve(fileOf(id, field).getFileName());
  }

  /**
   * Throws if the folder is another table's, as each would remove files that the other points to,
   * or if it cannot be written. It changes nothing.
   */
  public void requireUsableBy(String table) {
    Path note = folder().resolve(OWNER);
    String owner = owner();
    if (!owner.isEmpty() && !owner.equals(table)) {
      throw new Failure(
          Code.FILES_FAILED,
          "%s has the files of %s, and cannot also have those of %s."
              .formatted(folder(), owner, table),
          "Set 'blobs' to another directory. If that table is no longer used, delete "
              + note
              + ".");
    }
    Path nearest = folder();
    while (!Files.exists(nearest) && nearest.getParent() != null) {
      nearest = nearest.getParent();
    }
    if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
      throw new Failure(
          Code.FILES_FAILED,
          "Files cannot be stored in %s, as %s is not a directory that this user may write to."
              .formatted(folder(), nearest),
          "Correct 'blobs', or the permissions.");
    }
  }

  /** Creates the folder, and notes in it whose it is. */
  public void claimFor(String table) {
    onDisk(
        () -> {
          Files.createDirectories(folder().resolve(PARTIAL));
          Path note = folder().resolve(OWNER);
          return Files.exists(note) ? note : Files.writeString(note, table + "\n");
        });
  }

  /** Removes what a run that died has left half downloaded. */
  public void removePartialFiles() {
    onDisk(
        () -> {
          try (DirectoryStream<Path> files = Files.newDirectoryStream(folder().resolve(PARTIAL))) {
            for (Path file : files) {
              Files.deleteIfExists(file);
            }
          }
          return true;
        });
  }

  /**
   * Writes a download to its partial file, and checks it.
   *
   * @throws IOException if the download breaks off
   * @throws Mismatch if it is not the body that was expected
   */
  public StoredFile receive(
      String id, String field, Body expected, InputStream download, Runnable onProgress)
      throws IOException {
    MessageDigest sha256 = Hashes.digest("SHA-256");
    MessageDigest md5 = Hashes.digest("MD5");
    long bytes = 0;
    try (FileOutputStream file =
        onDisk(() -> new FileOutputStream(partialOf(id, field).toFile()))) {
      byte[] buffer = new byte[BUFFER];
      for (int read = download.read(buffer); read >= 0; read = download.read(buffer)) {
        int length = read;
        bytes += length;
        if (expected.bytes() != null && bytes > expected.bytes()) {
          throw new Mismatch(
              "more than the " + Plural.of(expected.bytes(), "byte") + " that its row says");
        }
        sha256.update(buffer, 0, length);
        md5.update(buffer, 0, length);
        onDisk(
            () -> {
              file.write(buffer, 0, length);
              return true;
            });
        onProgress.run();
      }
      // Flushed now, so that after a power cut no committed row points to a partly written file.
      onDisk(
          () -> {
            file.getFD().sync();
            return true;
          });
    }
    if (expected.bytes() != null && bytes != expected.bytes()) {
      throw new Mismatch(Plural.of(bytes, "byte") + ", and its row says " + expected.bytes());
    }
    if (expected.md5() != null && !expected.md5().equalsIgnoreCase(hex(md5))) {
      throw new Mismatch("another checksum than its row");
    }
    return new StoredFile(expected.revision(), hex(sha256), bytes);
  }

  /**
   * Gives each received file its name in one step, in place of any earlier one. On return, the
   * names outlast a power cut.
   */
  public void publish(Collection<String> ids, String field) {
    Set<Path> changed = new HashSet<>();
    for (String id : ids) {
      Path file = fileOf(id, field);
      Path parent = requireNonNull(file.getParent());
      onDisk(
          () -> {
            Files.createDirectories(parent);
            return Files.move(partialOf(id, field), file, StandardCopyOption.ATOMIC_MOVE);
          });
      changed.addAll(List.of(parent, requireNonNull(parent.getParent()), folder()));
    }
    // Windows cannot open a folder to flush it.
    if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      changed.forEach(this::flush);
    }
  }

  private void flush(Path folder) {
    onDisk(
        () -> {
          try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(/* metaData= */ true);
          }
          return true;
        });
  }

  public void discardPartial(String id, String field) {
    onDisk(() -> Files.deleteIfExists(partialOf(id, field)));
  }

  public void remove(String id, String field) {
    discardPartial(id, field);
    onDisk(() -> Files.deleteIfExists(fileOf(id, field)));
  }

  /**
   * Whether the file is there and has its size. With {@code deep}, it is also read and must have
   * its SHA-256.
   */
  public boolean has(String id, String field, StoredFile stored, boolean deep) {
    Path file = fileOf(id, field);
    return onDisk(
        () ->
            Files.isRegularFile(file)
                && Files.size(file) == stored.bytes()
                && (!deep || sha256Of(file).equals(stored.sha256())));
  }

  private static String sha256Of(Path file) throws IOException {
    try (DigestInputStream in =
        new DigestInputStream(Files.newInputStream(file), Hashes.digest("SHA-256"))) {
      in.transferTo(OutputStream.nullOutputStream());
      return hex(in.getMessageDigest());
    }
  }

  private static String hex(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest());
  }

  private <T> T onDisk(DiskWork<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw Cancellation.ofThisThread();
      }
      throw new Failure(
          Code.FILES_FAILED,
          "The files in %s cannot be read or written (%s)."
              .formatted(folder(), TextFiles.reason(e)),
          "Check the free space and the permissions. The next sync goes on.",
          e);
    }
  }
}
