"""What all tracks share: tasks, gold, checking and scoring. All of it asks the track."""
