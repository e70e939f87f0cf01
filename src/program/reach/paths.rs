//! A program's files, by the names in their paths.

use foldhash::HashMap;

use crate::program::Program;
use crate::project::FileId;
use crate::workspace::path;

pub(super) struct Paths<'w> {
    pub by_stem: HashMap<&'w str, Vec<FileId>>,
    /// At any depth.
    pub by_folder_name: HashMap<&'w str, Vec<FileId>>,
    pub by_folder: HashMap<&'w str, Vec<FileId>>,
}

impl<'w> Paths<'w> {
    pub fn new(program: &Program<'w>, files: &[FileId]) -> Self {
        let (by_stem, by_folder_name, by_folder) = Default::default();
        let mut paths = Self { by_stem, by_folder_name, by_folder };
        for &file in files {
            let own = program.project.sources[file].path();
            paths.by_stem.entry(path::stem(own)).or_default().push(file);
            paths.by_folder.entry(path::parent(own)).or_default().push(file);
            for name in path::parent(own).split('/') {
                paths.by_folder_name.entry(name).or_default().push(file);
            }
        }
        paths
    }

    /// The files directly in a folder. It gives them once.
    pub fn take_folder(&mut self, folder: &str) -> Vec<FileId> {
        self.by_folder.remove(folder).unwrap_or_default()
    }
}
