package io.sfmirror.store;

import io.sfmirror.config.StoreLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A directory, or a folder of an S3 bucket. It holds the files of {@code blobs}, and the Parquet
 * files of {@code target.staging}. Paths are relative to it, and have slashes on every system.
 */
public sealed interface FileStore permits DirectoryStore, S3Store {
  /** Writes a file's contents to a place on the local disk. */
  interface Contents {
    void writeTo(Path local) throws IOException;
  }

  /** It connects to nothing until it is used. */
  static FileStore at(StoreLocation location) {
    return location.isS3() ? new S3Store(location) : new DirectoryStore(Path.of(location.text()));
  }

  /** As a user would write it. */
  String fullName(String path);

  /** In a bucket, a folder exists while it has a file. */
  boolean hasFolder(String folder) throws IOException;

  void createFolder(String folder) throws IOException;

  /** Throws if the folder cannot be written, as far as that shows without writing to it. */
  void requireWritable(String folder) throws IOException;

  /**
   * As {@link #requireWritable}, but a store that cannot tell otherwise writes a small file and
   * removes it.
   */
  default void tryWriting(String folder) throws IOException {
    requireWritable(folder);
  }

  /** The names of the files and folders in it; none if it does not exist. */
  List<String> list(String folder) throws IOException;

  /** The paths of the files in it, at any depth; none if it does not exist. */
  List<String> listAll(String folder) throws IOException;

  /** Empty if there is no such file. */
  OptionalLong size(String path) throws IOException;

  InputStream open(String path) throws IOException;

  /** Its folder must have been created. On return, the contents outlast a power cut. */
  void write(String path, Contents contents) throws IOException;

  /**
   * Gives each file its new path in one step, in place of any earlier file. On return, the new
   * paths outlast a power cut.
   */
  void move(Map<String, String> newPaths) throws IOException;

  /** Does nothing if there is no such file. */
  void delete(String path) throws IOException;

  /**
   * Deletes the folder and those in it, as far as they have no files. A bucket has no such folders.
   */
  default void deleteEmptyFolders(String folder) throws IOException {}

  /** Deletes a folder that has only files, and those files. */
  default void deleteFolder(String folder) throws IOException {
    for (String name : list(folder)) {
      delete(folder + "/" + name);
    }
  }
}
