// Opens the page as it was left.

showTab(layout.tab ?? "mission");
editor
  .listMissions()
  .then((paths) => editor.open(paths.includes(layout.mission) ? layout.mission : paths[0]))
  .finally(follower.follow);
