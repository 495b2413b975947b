package io.sfmirror.files;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.FilesOnDisk.bodyOf;
import static io.sfmirror.support.FilesOnDisk.count;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.RandomBytes;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Downloads that go wrong, or that something else happens during. */
class DownloadsTest extends ScenarioTest {
  private FilesOnDisk files;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    files = new FilesOnDisk(s);
    ids = files.uploadAndInit(3);
  }

  @Test
  void aDownloadThatBreaksOffStartsAgain() {
    s.on(
        first("rest.body"),
        (request, normal) -> normal.get().delivered(EditableResponse.Delivery.CUT));
    s.sync();
    assertThat(files.downloaded()).hasSize(4);
    files.assertHas(3);
  }

  @Test
  void theOldFileStaysWhileTheNewOneCannotBeHad() {
    s.sync();
    files.org.replace(ids.get(0), FileBody.of("New"));
    s.refuse(bodyOf(ids.get(0)), "INSUFFICIENT_ACCESS", "No");
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(files.textOf(ids.get(0))).isEqualTo("File 0");
    files.assertHas(3);
  }

  @Test
  void anOutageStopsTheDownloadsBeforeEachHasBeenTried() {
    files.upload(40);
    s.top.put("retries", "0");
    s.refuse(every("rest.body"), "SERVER_UNAVAILABLE", "Down");
    assertThat(count(s.json("sync").exits(Exit.PARTIAL).changes(inserted(43)), "owed"))
        .isEqualTo(43);
    assertThat(files.downloaded()).hasSizeLessThan(20);
    s.endFault();
    s.sync();
    files.assertHas(43);
  }

  @Test
  void aRecordThatIsDeletedBeforeItsDownloadIsNoFailure() {
    s.before(bodyOf(ids.get(0)), () -> files.org.versions.delete(ids.get(0)));
    assertThat(count(s.sync(), "owed")).isEqualTo(1);
    s.endFault();
    assertThat(s.json("verify", "--deep").number("files")).isZero();
    assertThat(count(s.sync().changes(deleted(1)), "owed")).isZero();
    files.assertHas(2);
  }

  @Test
  void asManyRunAtOnceAsConnectionsAllows() {
    files.upload(6);
    s.salesforce.put("connections", "3");
    Phaser three = new Phaser(3);
    AtomicInteger underWay = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    s.on(
        every("rest.body"),
        (request, normal) -> {
          most.accumulateAndGet(underWay.incrementAndGet(), Math::max);
          three.arriveAndAwaitAdvance();
          underWay.decrementAndGet();
          return normal.get();
        });
    s.sync();
    assertThat(most).hasValue(3);
    files.assertHas(9);
  }

  @Test
  void rowsAndErasuresDoNotWaitForADownload() {
    s.salesforce.put("connections", "1");
    AtomicReference<Result> second = new AtomicReference<>();
    s.on(
        first("rest.body"),
        (request, normal) -> {
          files.org.versions.update(ids.get(1), Map.of("Title", "Renamed"));
          second.set(s.json("sync"));
          s.json("erase", "ContentVersion", ids.get(0)).exits(Exit.OK);
          return normal.get();
        });

    s.sync();

    assertThat(second.get().exits(Exit.OK).changes(updated(1)).warnings())
        .contains("Another run is downloading");
    files.assertHas(2);
  }

  @Test
  void recordsThatAreErasedWhileTheyWaitAreNotDownloaded() {
    s.salesforce.put("connections", "1");
    CompletableFuture<Boolean> noticed = new CompletableFuture<>();
    s.whenLogged("2 files left the queue", () -> noticed.complete(true));
    s.before(
        first("rest.body"),
        () -> {
          s.json("erase", "--verbose", "ContentVersion", ids.get(1), ids.get(2)).exits(Exit.OK);
          noticed.orTimeout(1, TimeUnit.MINUTES).join();
        });
    s.run("sync", "--verbose").exits(Exit.OK);
    assertThat(files.downloaded()).doesNotContain(ids.get(1), ids.get(2));
    files.assertHas(1);
  }

  @Test
  void aRuleFindsTheFilesAfterTheCheckpointIsLost() {
    s.sync();
    s.db.execute("DELETE FROM {sfmirror_checkpoints}");
    s.top.put("privacy", "{exclude: [ContentVersion.VersionData]}");
    s.sync();
    files.assertHas(0);
  }

  @Test
  void theFilesOfADroppedTableAreNamedUntilARuleReachesThem() {
    s.sync();
    s.db.execute("DROP TABLE {sf_contentversion}");
    s.top.put("privacy", "{exclude: ['type:base64']}");
    s.top.put("objects", "[ContentDocument]");
    assertThat(s.load().err())
        .contains("do not reach " + files.directory.resolve("ContentVersion"));

    s.top.put("objects", "[ContentDocument, {name: ContentVersion, enabled: false}]");
    s.sync();
    assertThat(files.all()).isEmpty();
  }

  @Test
  @Slow
  void aKilledRunLeavesNoPartOfAFileAndTheNextGoesOn() throws IOException {
    s.salesforce.put("connections", "1");
    s.on(
        bodyOf(ids.get(1)),
        (request, normal) -> normal.get().delivered(EditableResponse.Delivery.STALLED));
    try (Child child = new Child(s.arguments("sync", "--verbose"))) {
      // The second file never ends.
      child.await("recorded 1 download");
    }
    assertThat(files.assertWhole("sf_contentversion", "versiondata")).hasSize(1);
    assertThat(files.pathOf(ids.get(1))).isNull();

    s.endFault();
    s.write("my files/ContentVersion/.partial/of an earlier run", "Half");
    s.sync();
    assertThat(files.downloaded()).containsExactly(ids.get(1), ids.get(2));
    files.assertHas(3);
  }

  @Test
  @Slow
  void aFileThatIsLargerThanTheHeapPassesThrough() throws IOException {
    // The child has 256 MB. The benchmark sends 2 GB.
    long size = 260 << 20;
    String id = files.org.upload("large.bin", RandomBytes.file(size, 1));
    try (Child child = new Child(s.arguments("sync"))) {
      assertThat(child.finish()).as("%s", child.lines()).isEqualTo(Exit.OK);
    }
    assertThat(files.directory.resolve(files.pathOf(id))).hasSize(size);
  }

  @Test
  void filesThatHaveMovedAreFoundAndLostOnesAreFetchedAgain() throws IOException {
    s.sync();
    s.passHours(1);
    Files.move(files.directory, s.folder.resolve("moved"));
    s.defaults.put("blobs", "moved");
    s.sync();
    assertThat(files.downloaded()).isEmpty();

    s.defaults.put("blobs", "my files");
    assertThat(s.sync().warnings()).contains("downloaded again", "moved");
    files.assertHas(3);
  }

  @Test
  void whatChangedWhileBlobsWasOffIsCaughtUp() {
    s.sync();
    s.defaults.put("blobs", "off");
    files.org.replace(ids.get(0), FileBody.of("New"));
    files.org.versions.delete(ids.get(1));
    assertThat(s.syncFinding("stale-column").warnings()).contains("no longer kept up to date");
    s.passHours(1);
    s.syncFinding("stale-column");

    s.defaults.put("blobs", "my files");
    s.syncFinding("orphan-files");
    assertThat(files.downloaded()).containsExactly(ids.get(0));
    s.accept("ContentVersion", "orphan-files");
    s.sync();
    files.assertHas(2);
  }

  @Test
  void twoTablesCannotShareAFolder() {
    s.sync();
    s.target.put("tablePrefix", "other_");
    assertThat(
            s.json("sync", "--create-missing")
                .exits(Exit.PARTIAL)
                .changes(inserted(3))
                .text("error"))
        .contains("has the files of", "another directory");
    assertThat(s.run("check").exits(Exit.PARTIAL).out()).contains("has the files of");
  }

  @Test
  void anotherToolsColumnIsNotOverwritten() {
    s.db.execute(
        "DROP TABLE {sf_contentversion}",
        "CREATE TABLE {sf_contentversion} ([id] VARCHAR PRIMARY KEY, [versiondata] VARCHAR)",
        "INSERT INTO {sf_contentversion} VALUES ('" + ids.get(0) + "', 'RmlsZSAw')");
    assertThat(s.json("sync").exits(Exit.USAGE).text("error")).contains("another tool's files");
    assertThat(files.pathOf(ids.get(0))).isEqualTo("RmlsZSAw");
  }

  @Test
  void checkWarnsWithoutQueryAllFilesAndLeavesNoFolder() {
    assertThat(s.run("check").exits(Exit.OK).out())
        .contains("owed up to 3 files")
        .doesNotContain("Query All Files");
    s.org.permit("PermissionsQueryAllFiles", false);
    assertThat(s.run("check").exits(Exit.OK).out()).contains("The user lacks Query All Files");
    assertThat(files.directory).doesNotExist();
    s.defaults.put("fields", "Title");
    assertThat(s.run("check").out()).contains("leaves out ContentVersion.VersionData");
  }

  @Test
  void recordedRepliesAreStoredByteForByte() {
    s.top.put("objects", "[ContentVersion, Attachment]");
    OrgObject attachments = s.org.define(Recorded.json("describe/Attachment.json"));
    Response version = Recorded.exchanges("files/download-ContentVersion.json").get(0).response();
    Response attachment = Recorded.exchanges("files/download-Attachment.json").get(0).response();
    Response missing = Recorded.exchanges("files/download-missing.json").get(0).response();
    files.org.replace(ids.get(0), FileBody.of(version.text()));
    String attached = attachments.insert(Map.of("BodyLength", "" + attachment.text().length()));
    s.on(
        every("rest.body"),
        (request, normal) ->
            bodyOf(ids.get(0)).test(request)
                ? version
                : bodyOf(attached).test(request) ? attachment : missing);

    s.load();

    assertThat(List.of(files.textOf(ids.get(0)), files.textOf(attached)))
        .containsExactly(version.text(), attachment.text());
    s.json("sync").exits(Exit.PARTIAL).hasProblem("failed-files", "2 files could not", "NOT_FOUND");
  }

  @Test
  void filesThatAreOutOfReachAreRemovedOnceTheyAreBack() throws IOException {
    s.sync();
    Path unmounted = Files.move(files.directory, folder.resolve("unmounted"));
    assertThat(s.json("erase", "ContentVersion", ids.get(0)).exits(Exit.OK).warnings())
        .contains("1 file has yet to be removed");
    s.top.put("privacy", "{exclude: ['type:base64']}");
    assertThat(s.syncFinding("failed-files").warnings()).contains("3 files have yet to be removed");

    Files.move(unmounted, files.directory);
    s.passHours(1);
    s.sync();
    files.assertHas(0);
  }

  @Test
  void aFolderThatIsNotMountedIsNotStartedAnew() throws IOException {
    s.sync();
    Path unmounted = Files.move(files.directory, folder.resolve("unmounted"));
    s.json("erase", "ContentVersion", ids.get(0)).exits(Exit.OK);
    files.upload(1);

    assertThat(s.json("sync").exits(Exit.PARTIAL).changes(inserted(1)).text("error"))
        .contains("does not exist", "create it empty");
    assertThat(files.downloaded()).isEmpty();
    assertThat(s.run("check").exits(Exit.PARTIAL).out()).contains("create it empty");
    assertThat(s.json("verify", "--deep").exits(Exit.DIFFERENT).number("files")).isEqualTo(2);

    Files.move(unmounted, files.directory);
    s.sync();
    assertThat(files.downloaded()).hasSize(1);
    files.assertHas(3);
  }

  @Test
  void aLostFolderThatIsCreatedEmptyGetsAllFilesAgain() throws IOException {
    s.sync();
    Files.move(files.directory, folder.resolve("lost"));
    Files.createDirectories(files.directory.resolve("ContentVersion"));
    s.sync();
    files.assertHas(3);
  }

  @Test
  void aSyncWaitsWhileAnotherRecordsItsFiles() {
    s.top.put("retries", "10");
    s.top.put("retryDelay", "50ms");
    AtomicReference<CompletableFuture<Result>> second = new AtomicReference<>();
    s.whenLogged(
        "\"versiondata\" = case",
        () -> {
          CompletableFuture<Boolean> isWaiting = new CompletableFuture<>();
          s.whenLogged("retry 1 of .* holds the lock", () -> isWaiting.complete(true));
          files.org.versions.update(ids.get(1), Map.of("Title", "Renamed"));
          second.set(CompletableFuture.supplyAsync(() -> s.json("sync")));
          CompletableFuture.anyOf(isWaiting, second.get()).join();
        });

    s.run("sync", "--verbose").exits(Exit.OK);

    second.get().join().exits(Exit.OK).changes(updated(1));
    files.assertHas(3);
  }

  @Test
  void aFaultOfTheFilesIsReportedBesideOneOfTheUpkeep() throws IOException {
    s.sync();
    Files.move(files.directory, folder.resolve("unmounted"));
    s.passDays(1);
    // This is how the reconcile's query begins.
    s.refuse(
        request -> request.soql().startsWith("SELECT Id, LastModifiedDate, SystemModstamp"),
        "INSUFFICIENT_ACCESS",
        "No");

    Result both = s.json("sync").exits(Exit.PARTIAL);
    assertThat(both.text("error")).contains("its upkeep is not done");
    assertThat(both.warnings()).contains("create it empty");
  }

  @Test
  void whereDeletesAreIgnoredARecordThatIsGoneIsNotAskedForAgain() {
    s.defaults.put("deletes", "ignore");
    s.before(bodyOf(ids.get(0)), () -> files.org.versions.delete(ids.get(0)));
    assertThat(count(s.sync(), "owed")).isZero();
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void anErasureReachesADirectoryThatIsNoLongerUsed() {
    s.sync();
    s.defaults.put("blobs", "mistyped");
    assertThat(s.run("check").out())
        .contains("would download all files again", "owed up to 3 files");
    s.sync();
    s.json("erase", "ContentVersion", ids.get(0)).exits(Exit.OK);

    assertThat(files.all()).hasSize(2);
    s.defaults.put("blobs", "my files");
    assertThat(s.sync().warnings()).contains("no longer used", "mistyped");
    files.assertHas(2);
  }

  @Test
  void aRecordThatIsNamedIsDownloadedAgain() {
    s.sync();
    s.sync("--objects", "ContentVersion", "--id", ids.get(1));
    assertThat(files.downloaded()).containsExactly(ids.get(1));
  }
}
