texture<int> old;
