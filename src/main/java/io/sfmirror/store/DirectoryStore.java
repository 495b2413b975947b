package io.sfmirror.store;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Files in a directory of this machine. */
record DirectoryStore(Path directory) implements FileStore {
  @Override
  public String fullName(String path) {
    return directory.resolve(path).toString();
  }

  @Override
  public boolean hasFolder(String folder) {
    return Files.isDirectory(directory.resolve(folder));
  }

  @Override
  public void createFolder(String folder) throws IOException {
    Files.createDirectories(directory.resolve(folder));
  }

  @Override
  public void requireWritable(String folder) throws IOException {
    Path nearest = directory.resolve(folder);
    while (!Files.exists(nearest) && nearest.getParent() != null) {
      nearest = nearest.getParent();
    }
    if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
      throw new IOException(nearest + " is not a directory that this user may write to");
    }
  }

  @Override
  public List<String> list(String folder) throws IOException {
    if (!hasFolder(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(directory.resolve(folder))) {
      return entries.map(entry -> entry.getFileName().toString()).toList();
    }
  }

  @Override
  public List<String> listAll(String folder) throws IOException {
    if (!hasFolder(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.walk(directory.resolve(folder))) {
      return entries
          .filter(Files::isRegularFile)
          .map(file -> directory.relativize(file).toString().replace(File.separatorChar, '/'))
          .toList();
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  @Override
  public OptionalLong size(String path) throws IOException {
    Path file = directory.resolve(path);
    return Files.isRegularFile(file) ? OptionalLong.of(Files.size(file)) : OptionalLong.empty();
  }

  @Override
  public InputStream open(String path) throws IOException {
    return Files.newInputStream(directory.resolve(path));
  }

  @Override
  public void write(String path, Contents contents) throws IOException {
    Path file = directory.resolve(path);
    contents.writeTo(file);
    flush(file, StandardOpenOption.WRITE);
  }

  @Override
  public void move(Map<String, String> newPaths) throws IOException {
    Set<Path> changed = new HashSet<>();
    for (Map.Entry<String, String> move : newPaths.entrySet()) {
      Path file = directory.resolve(move.getValue());
      Path parent = requireNonNull(file.getParent());
      Files.createDirectories(parent);
      Files.move(directory.resolve(move.getKey()), file, StandardCopyOption.ATOMIC_MOVE);
      for (Path folder = parent;
          !folder.equals(directory);
          folder = requireNonNull(folder.getParent())) {
        changed.add(folder);
      }
    }
    // Windows cannot open a folder to flush it.
    if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      for (Path folder : changed) {
        flush(folder, StandardOpenOption.READ);
      }
    }
  }

  private static void flush(Path fileOrFolder, StandardOpenOption mode) throws IOException {
    try (FileChannel channel = FileChannel.open(fileOrFolder, mode)) {
      channel.force(/* metaData= */ true);
    }
  }

  @Override
  public void delete(String path) throws IOException {
    Files.deleteIfExists(directory.resolve(path));
  }

  @Override
  public void deleteFolder(String folder) throws IOException {
    FileStore.super.deleteFolder(folder);
    delete(folder);
  }

  @Override
  public void deleteEmptyFolders(String folder) throws IOException {
    // A link may lead anywhere, and stays.
    if (Files.isDirectory(directory.resolve(folder), LinkOption.NOFOLLOW_LINKS)) {
      for (String name : list(folder)) {
        deleteEmptyFolders(folder + "/" + name);
      }
      if (list(folder).isEmpty()) {
        delete(folder);
      }
    }
  }
}
