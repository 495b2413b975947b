package io.sfmirror.database.lease;

import io.sfmirror.text.Hashes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Names this process in a lease, so that another one on the same machine can see whether it is
 * still running. That spares a restart the wait for its predecessor's lease.
 */
final class LocalProcess {
  private static final String MACHINE = machine() + "/";

  static final String NAME = MACHINE + ProcessHandle.current().pid();

  /** What can be told of a process from here. */
  enum Status {
    RUNNING,
    ENDED,
    UNKNOWN
  }

  private LocalProcess() {}

  /**
   * The same for processes that see each other's ids: those of one user, in one container, since
   * one boot. Containers can share a host name, so that would not do. Only Linux has these facts;
   * elsewhere each process gets a random value.
   */
  private static String machine() {
    try {
      return Hashes.hex(
          Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
              + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
              + System.getProperty("user.name"));
    } catch (IOException e) {
      return Hashes.hex(UUID.randomUUID().toString());
    }
  }

  static Status statusOf(String name) {
    if (!name.matches(MACHINE + "\\d{1,18}")) {
      return Status.UNKNOWN;
    }
    long pid = Long.parseLong(name.substring(MACHINE.length()));
    return ProcessHandle.of(pid).isPresent() ? Status.RUNNING : Status.ENDED;
  }
}
