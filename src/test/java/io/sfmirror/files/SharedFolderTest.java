package io.sfmirror.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which of several databases may use a folder of files. */
class SharedFolderTest extends ScenarioTest {
  private FilesOnDisk files;
  private List<String> ids;
  private Path original;

  @BeforeEach
  void load() {
    s.closeDatabaseAfterEachCommand();
    files = new FilesOnDisk(s);
    ids = files.upload(3);
    s.load();
    original = folder.resolve("salesforce.duckdb");
  }

  private void use(Path database) {
    s.target.put("url", "jdbc:duckdb:" + database);
  }

  @Test
  void aCopyIsRefusedOnceTheOriginalTurnsOutToBeInUse() throws IOException {
    Path copy = Files.copy(original, folder.resolve("copy.duckdb"));
    use(copy);
    s.json("erase", "ContentVersion", ids.get(0)).exits(Exit.OK);
    s.sync("--reconcile");

    use(original);
    s.sync();
    files.assertHas(3);

    use(copy);
    s.syncFinding("unusable-folder");
    s.json("erase", "ContentVersion", ids.get(1)).exits(Exit.OK);
    files.assertHas(3);
  }

  @Test
  void aDatabaseKeepsItsFolderWhenItIsMovedBackAndForthAndRestored() throws IOException {
    Path backup = Files.copy(original, folder.resolve("backup"));
    Path elsewhere = folder.resolve("elsewhere.duckdb");
    for (int i = 0; i < 2; i++) {
      use(Files.move(original, elsewhere));
      s.sync("--reconcile");
      use(Files.move(elsewhere, original));
      s.sync("--reconcile");
    }
    Files.copy(backup, original, StandardCopyOption.REPLACE_EXISTING);
    s.sync("--reconcile");
    assertThat(files.downloaded()).isEmpty();
    files.assertHas(3);
  }

  @Test
  void aFolderThatIsHandedOverIsAProblemEvenToAnIdleSyncOfItsFormerOwner() throws IOException {
    Files.delete(files.directory.resolve("ContentVersion/.table"));
    use(folder.resolve("second.duckdb"));
    s.sync("--create-missing");

    use(original);
    s.syncFinding("unusable-folder");
  }
}
