# timem-report, which reads saved records with jansson.
